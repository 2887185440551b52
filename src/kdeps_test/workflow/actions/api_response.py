"""`apiResponse`, which may stand beside an action. Its work is in `engine/responses.py`."""

from collections.abc import Mapping
from dataclasses import field
from typing import Annotated, Any

from kdeps_test.frozen import frozen_unique
from kdeps_test.workflow.actions.layouts import Evaluated, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType


@frozen_unique
class ApiResponse:
    response: Annotated[Any, Evaluated("guessed")] = None
    success: Annotated[Any, Evaluated("guessed")] = True
    headers: Annotated[Mapping[str, str], Evaluated("guessed")] = field(default_factory=dict)
    model: str = ""
    backend: str = ""
    status_code: int = 200  # kdeps never reads it


TYPE = ResourceType(layout_of(ApiResponse), scope="engine")
