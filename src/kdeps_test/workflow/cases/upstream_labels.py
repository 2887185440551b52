"""The words with which reports say who answered a suite's calls."""

from __future__ import annotations

from kdeps_test.suites import Job
from kdeps_test.workflow.model import Resource, Workflow
from kdeps_test.workflow.outbound.client import Upstreams

_RUNNING_A_PROGRAM = ("exec", "python", "git")  # resource types, and the components that later take their place


def upstream_labels(job: Job, workflow: Workflow, upstreams: Upstreams) -> tuple[str, ...]:
    """Our own calls have one way out. Another process is only asked to use the proxy, so we cannot vouch for it."""
    is_replayed = upstreams.replay and upstreams.replay.file.exists
    uses_recordings = is_replayed or upstreams.recorder
    applies = {
        "live": job.base_url,
        "recorded": upstreams.recorder,
        "replayed": is_replayed,
        "direct-calls-unchecked": uses_recordings and (job.engine == "kdeps" or _may_run_programs(workflow)),
        "stubbed": upstreams.stubs.has_any,
    }
    return tuple(label for label, is_used in applies.items() if is_used)


def _may_run_programs(workflow: Workflow) -> bool:
    """Told from its files, since the console names the suite before any case runs."""
    agents = (workflow, *(workflow.agents or {}).values())
    return any(_names_a_program(resource) for agent in agents for resource in agent.all_resources())


def _names_a_program(resource: Resource) -> bool:
    """As an action, a component or a model's tool. A component that an expression names could be any."""
    for path, node in resource.node.walk():
        if node.text in _RUNNING_A_PROGRAM or (path and path[-1] in _RUNNING_A_PROGRAM):
            return True
        if path[-2:] == ("component", "name") and "{" in node.text:
            return True
    return False
