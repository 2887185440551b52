"""`component`: a call of a component. It runs other resources, so its work is in `engine/components.py`."""

from collections.abc import Mapping
from dataclasses import field
from typing import Annotated, Any

from kdeps_test.frozen import frozen_unique
from kdeps_test.workflow.actions.layouts import Evaluated, Key, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType


@frozen_unique
class ComponentCall:
    name: str = ""
    version: str = ""
    inputs: Annotated[Mapping[str, Any], Key("with"), Evaluated()] = field(default_factory=dict)


TYPE = ResourceType(layout_of(ComponentCall), scope="engine")
