"""Calling another agent of the agency: its whole workflow runs, on a request that holds only the params."""

from __future__ import annotations

from typing import Any

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang.printing import quote
from kdeps_test.typos import suggest
from kdeps_test.workflow.actions.agent import AgentCall
from kdeps_test.workflow.engine import evaluation
from kdeps_test.workflow.engine.failures import Prefixed
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.engine.values import map_texts
from kdeps_test.workflow.model import Action


def call(state: State, action: Action[AgentCall]) -> Any:
    """The other agent's answer. Its refusal of the request is the caller's refusal too."""
    name, agents = action.spec.name, state.shared.agents
    if agents is None:
        raise _outside_an_agency(state, action)
    if name not in agents:
        message = f"agent {quote(name)} not found in agency (available: [{' '.join(agents)}])"
        explanation = f"no agent of the agency has the metadata.name {quote(name)}; {suggest(name, agents)}"
        raise ResourceError(message, action.locate("name"), explanation)
    with Prefixed(f"failed to evaluate params for agent {quote(name)}"):
        params = map_texts(dict(action.spec.params), lambda text: evaluation.guess_or_keep_unbalanced(state, text))
    return agents[name](state, Request("POST", "", {}, {}, params))


def _outside_an_agency(state: State, action: Action[AgentCall]) -> BaseException:
    name = quote(action.spec.name)
    if state.shared.workflow.agency_was_sought and not state.shared.runtime.serving:
        message = f"the agent {name} cannot be called, since no agency.yaml above this workflow has it among its agents"
        advice = "put the workflow in its agency, or let a stub stand in for this resource"
        return CannotRun(message, action.location, advice)
    return ResourceError(
        f"cannot call agent {name}: no agency context (AgentPaths not set)",
        explanation="this workflow runs apart from any agency; `kdeps-test run` finds the one around it",
    )
