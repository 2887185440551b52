"""`agent`: a call of another agent of the agency. It runs a whole workflow, so its work is in `engine/agents.py`."""

from collections.abc import Mapping
from dataclasses import field
from typing import Annotated, Any

from kdeps_test.frozen import frozen_unique
from kdeps_test.workflow.actions.layouts import Evaluated, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType


@frozen_unique
class AgentCall:
    name: str = ""
    params: Annotated[Mapping[str, Any], Evaluated("guessed")] = field(default_factory=dict)


TYPE = ResourceType(layout_of(AgentCall), scope="engine")
