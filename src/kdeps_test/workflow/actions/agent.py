"""`agent`: a call to another agent, which outside an agency always fails."""

from __future__ import annotations

from typing import NoReturn

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import quote
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.model import Action


def run(action: Action, context: ActionContext) -> NoReturn:
    raise ResourceError(
        f"cannot call agent {quote(action.fields.get('name', ''))}: no agency context (AgentPaths not set)",
        explanation="cases run one workflow alone, so it has no other agents to call",
    )
