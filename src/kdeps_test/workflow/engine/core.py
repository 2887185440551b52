"""From a request to its outcome."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.durations import Duration
from kdeps_test.results import Finding
from kdeps_test.workflow.actions import registry
from kdeps_test.workflow.actions.component import ComponentCall
from kdeps_test.workflow.engine import recovery, responses, validations
from kdeps_test.workflow.engine.execution import execute
from kdeps_test.workflow.engine.failures import Prefixed, RunStopped, rejection_behind
from kdeps_test.workflow.engine.order import Cycle, execution_order
from kdeps_test.workflow.engine.outcome import Outcome
from kdeps_test.workflow.engine.request import Failure, Request
from kdeps_test.workflow.engine.state import Shared, State
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.engine.visits import SKIPPED, visit
from kdeps_test.workflow.model import Resource, Workflow
from kdeps_test.workflow.runtime.runtime import Runtime


class Engine:
    """Answers the requests of one workflow.

    Requests may overlap in threads: they share memory and sessions, and nothing else.
    """

    def __init__(self, workflow: Workflow, runtime: Runtime, kdeps_home: Path | None = None) -> None:
        """`kdeps_home` is a private folder for the sessions. With it, no value outlives the run."""
        self._shared = Shared(workflow, runtime, kdeps_home)
        self._workflow = workflow
        self._cycle: list[str] = []
        self._order: list[Resource] = []
        try:
            self._order = [workflow.resources[each] for each in execution_order(workflow)]
        except Cycle as cycle:
            self._cycle = cycle.ids
        self._siblings = [Engine(agent, runtime, kdeps_home) for agent in (workflow.agents or {}).values()]
        if workflow.agents is not None:
            self._join_agency()

    def _join_agency(self) -> None:
        members = [*self._siblings, self]
        agents = {str(member._workflow.name): member._answer_agent for member in members}
        for member in members:
            member._shared.agents = agents
        for sibling in self._siblings:
            sibling._shared.agent_name = sibling._workflow.name
            sibling._shared.share_memory_of(self._shared)

    def _answer_agent(self, caller: State, request: Request) -> Any:
        state = caller.for_agent(self._shared, request)
        try:
            return responses.unwrap(self._run(state), self._workflow.edition)
        finally:
            caller.rounds = state.rounds

    def prepare(self) -> None:
        """Do the actions' slow set-up before any case's clock starts. Raises `InputError`."""
        workflow = self._workflow
        self._announce_system_packages()
        kinds = {action.kind for action in workflow.actions()}
        if workflow.agent_settings.python_packages or workflow.agent_settings.requirements_file:
            kinds.add("python")  # kdeps builds the environment whether or not a resource uses it
        shipped = {name for name, component in workflow.components.items() if component.shipped}
        used = [
            entry.load() for entry in registry.ACTION_TYPES.values() if entry.key in kinds or entry.component in shipped
        ]
        for resource_type in used:
            if resource_type.prepare:
                resource_type.prepare(workflow, self._shared.runtime)
        for sibling in self._siblings:
            sibling.prepare()

    def forget(self) -> None:
        """Drop what earlier requests left in memory and in sessions."""
        self._shared.forget()
        for sibling in self._siblings:
            sibling.forget()
            sibling._shared.share_memory_of(self._shared)

    def handle(self, request: Request, trace: Trace | None = None) -> Outcome:
        """A caller that passes a trace still has it after `CannotRun` or `TimedOut`."""
        trace = trace or Trace()
        trace.request, trace.target = request, self._workflow.resources.get(self._workflow.target)
        try:
            output = self._run(State(self._shared, request, trace))
        except ResourceError as error:
            trace.error = error
            rejection = rejection_behind(error)
            return Outcome(None, rejection.failure if rejection else Failure("internal", 500, error.message), trace)
        return Outcome(responses.unwrap(output, self._workflow.edition), None, trace)

    def _announce_system_packages(self) -> None:
        called = {action.spec.name for action in self._workflow.actions() if isinstance(action.spec, ComponentCall)}
        for name, component in self._workflow.components.items():
            if name in called and (packages := component.os_packages):
                message = f'the system packages of component "{name}" are not installed for it: {", ".join(packages)}'
                advice = "install them in an earlier step, or in the suite's setup commands"
                self._shared.runtime.emit(Finding("notice", "os-packages", message, packages[0].location, advice))

    def _run(self, state: State) -> Any:
        if self._cycle:
            raise self._cycle_error()
        for resource in self._order:
            try:
                output = visit(state, resource, _run_resource)
            except ResourceError as error:
                if state.is_past_deadline and not rejection_behind(error):
                    raise self._stopped_error(error) from error
                raise
            if output is not SKIPPED:
                state.outputs[str(resource.id)] = output
        if (output := state.outputs.get(self._workflow.target)) is None:
            raise self._no_output_error(state.trace)
        return output

    def _stopped_error(self, cause: ResourceError) -> ResourceError:
        """The time limit ends a request only through a resource that fails after it."""
        stopped = f"run stopped after {Duration(self._workflow.run_timeout)} (deploy.limits.timeout)"
        return RunStopped(f"{stopped}: {cause.message}", self._workflow.run_timeout_location, stopped)

    def _cycle_error(self) -> ResourceError:
        ids = [*self._cycle, self._cycle[0]]
        entry = next(required for required in self._workflow.resources[ids[0]].requires if required == ids[1])
        shown = ids if len(ids) <= 10 else [*ids[:5], "...", *ids[-4:]]
        return ResourceError(
            "[4] failed to build dependency graph: [2] dependency cycle detected",
            entry.location,
            f"resources require each other in a circle, which fails every request: {' -> '.join(shown)}",
        )

    def _no_output_error(self, trace: Trace) -> ResourceError:
        target = self._workflow.target
        message = f"target resource '{target}' produced no output"
        resource = self._workflow.resources.get(target)
        if resource is None:
            return ResourceError(message, target.location, f'no resource has the target\'s id, "{target}"')
        record = trace.visit(resource)
        if record.ending == "skipped" and record.skip:
            key, entry = record.skip.key, record.skip.entry
            explanation = (
                f'the target "{target}" was skipped by validations.{key}, so there is no output to answer with'
            )
            return ResourceError(message, entry.location, explanation)
        return ResourceError(message, resource.location, f'the output of the target "{target}" is nil')


def _run_resource(state: State, resource: Resource) -> Any:
    if not validations.admits(state, resource):
        return SKIPPED
    with Prefixed(f"resource execution failed for {resource.id}"):
        if resource.on_error:
            return recovery.run_guarded(state, resource, resource.on_error, execute)
        return execute(state, resource)
