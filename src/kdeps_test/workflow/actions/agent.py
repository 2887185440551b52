"""`agent`: a call to another agent, which outside an agency always fails."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, NoReturn

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import quote
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.layouts import Evaluated, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.model import Action


@dataclass(frozen=True)
class AgentCall:
    name: str = ""
    params: Annotated[Mapping[str, Any], Evaluated()] = field(default_factory=dict)


def run(action: Action[AgentCall], context: ActionContext) -> NoReturn:
    raise ResourceError(
        f"cannot call agent {quote(action.spec.name)}: no agency context (AgentPaths not set)",
        explanation="cases run one workflow alone, so it has no other agents to call",
    )


TYPE = ResourceType(layout_of(AgentCall), run, scope="engine")
