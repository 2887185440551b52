"""What happens before the first request, in kdeps' order, whether cases or a listener follow."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from kdeps_test.errors import InputError
from kdeps_test.results import Finding
from kdeps_test.suites import Emit, Job
from kdeps_test.system.environment import own_environment
from kdeps_test.typos import suggest
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.loading import agencies
from kdeps_test.workflow.loading.config import api_token, export_agent_environment
from kdeps_test.workflow.loading.faults import prefixed
from kdeps_test.workflow.loading.loader import Purpose, load
from kdeps_test.workflow.loading.manifest import find_manifest
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.outbound.client import Upstreams
from kdeps_test.workflow.outbound.replay import Replay
from kdeps_test.workflow.outbound.stubs import Stubs
from kdeps_test.workflow.runtime import fixtures
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.settings import SuiteSettings

if TYPE_CHECKING:
    from kdeps_test.workflow.outbound.recorder import Recorder

TOKEN_VARIABLE = "KDEPS_API_AUTH_TOKEN"


@contextmanager
def open_runtime(
    job: Job, emit: Emit, *, replay: Replay | None = None, recorder: Recorder | None = None
) -> Iterator[Runtime]:
    """A suite's runtime, with all that its settings ask for set up. Raises `InputError`.

    Open it before the workflow is loaded, since the settings' environment bears on loading.
    """
    settings = SuiteSettings.read(job.settings)
    upstreams = Upstreams(_stubs(job, settings, emit), replay, recorder, settings.allow_unreachable)
    around = Surroundings(own_environment(), Path.cwd() if job.compat else job.folder or job.file.parent)
    download_models = job.download_models or job.compat
    with Runtime(
        around, job.scratch, job.shared, emit, upstreams, download_models=download_models, effects=job.effects
    ) as runtime:
        if replay:
            _supply_missing_keys(replay.file.variables, runtime.environ)
        if job.settings:
            fixtures.export_variables(settings, runtime)
        runtime.secrets.add_variables(runtime.environ)
        if job.effects and not job.base_url:  # a live server was set up by whoever started it
            fixtures.set_up(settings, runtime)
        yield runtime


def _supply_missing_keys(stand_ins: Mapping[str, str], environ: dict[str, str]) -> None:
    """With a stand-in for each key that is not set, a replay needs no key, and an empty credential is a fault."""
    for name, stand_in in stand_ins.items():
        if not environ.get(name):
            environ[name] = stand_in


def _stubs(job: Job, settings: SuiteSettings, emit: Emit) -> Stubs:
    stubs = Stubs(settings.stubs, settings.stubs_by_case)
    first = next(iter(stubs), None)
    if job.base_url and first:
        message = "stubs cannot reach into the server at `base-url`, which calls its real upstreams"
        emit(Finding("warning", "stubs-ignored", message, first.node.location, "leave such cases out with `filter`"))
        return Stubs()
    return stubs


def load_workflow(path: Path, purpose: Purpose, edition: str | None, runtime: Runtime) -> Workflow:
    """Render, parse and validate, and then give the runtime the environment that the workflow asks for.

    A workflow that calls agents gets those of the agency around it. To `serve`, an agency's path is its entry point.
    """
    around = Surroundings(dict(runtime.environ), runtime.folder)
    agency = agencies.agency_at(path, around) if purpose == "serve" else None
    if agency:
        workflow = _entry_point(agency, edition, runtime)
    else:
        workflow = load(path, runtime.environ, purpose, runtime.scratch, edition, runtime.emit, runtime.folder)
        if purpose != "test" and any(action.kind == "agent" for action in workflow.actions()):
            workflow = _with_siblings(workflow, path, purpose, edition, runtime)
    _take_environment(workflow, runtime, exports_env=workflow.agents is None)  # an agency exports no agent's `env`
    return workflow


def load_outline(path: Path, purpose: Purpose, edition: str | None, runtime: Runtime) -> Workflow:
    """As `load_workflow`, for one that only the user's kdeps can load: its cases, and its resources' lines."""
    environ, scratch = runtime.environ, runtime.scratch
    workflow = load(path, environ, purpose, scratch, edition, runtime.emit, runtime.folder, as_outline=True)
    _take_environment(workflow, runtime, exports_env=True)
    return workflow


def _take_environment(workflow: Workflow, runtime: Runtime, *, exports_env: bool) -> None:
    runtime.environ_before_loading = dict(runtime.environ)
    runtime.given_environ = workflow.environ
    runtime.environ.clear()
    runtime.environ.update(workflow.environ)
    if exports_env:
        export_agent_environment(workflow, runtime.environ)
    runtime.secrets.add_variables(runtime.environ)


def _entry_point(agency: agencies.Agency, edition: str | None, runtime: Runtime) -> Workflow:
    loaded = [_load_agent(file, "serve", edition, runtime) for file in agency.agent_files()]
    if not loaded:
        raise agencies.without_agents(agency)
    agents: dict[str, Workflow] = {agent.name: agent for agent in loaded}
    name = agency.entry_point or loaded[0].name
    if name not in agents:
        message = f'failed to index agents: targetAgentId "{name}" not found in agency agents'
        raise InputError(message, agency.entry_point.location, suggest(name, agents))
    entry_point = agents.pop(name)
    return entry_point._replace(agents=agents, agency_was_sought=True)


def _with_siblings(workflow: Workflow, path: Path, purpose: Purpose, pinned: str | None, runtime: Runtime) -> Workflow:
    own_file = find_manifest(path).resolve()
    agency = agencies.agency_around(own_file, Surroundings(dict(runtime.environ), runtime.folder))
    if agency is None:
        return workflow._replace(agency_was_sought=True)
    # One kdeps runs them all. Only the guess `v2` proves nothing, since such a workflow may suit v2.15 as well.
    edition = pinned if workflow.edition.name == "v2" else workflow.edition.name
    files = [file for file in agency.agent_files() if file.resolve() != own_file]
    agents: dict[str, Workflow] = {}
    for file in files:
        agent = _load_agent(file, purpose, edition, runtime)
        if agent.edition.name == "v3" and workflow.edition.name != "v3":
            agent = _load_agent(file, purpose, workflow.edition.name, runtime)  # which says what that edition misses
        agents[agent.name] = agent
    return workflow._replace(agents=agents, agency_was_sought=True)


def _load_agent(file: Path, purpose: Purpose, edition: str | None, runtime: Runtime) -> Workflow:
    with prefixed("failed to index agents: "):
        return load(
            file, runtime.environ, purpose, runtime.scratch, edition, runtime.emit, runtime.folder, as_agent=True
        )


def supply_token(workflow: Workflow, runtime: Runtime, *, is_outline: bool = False) -> None:
    """Make up a token if one is needed and none is set. An outline may have a server that we did not recognise."""
    if (workflow.api_server or is_outline) and not api_token(runtime.environ):
        token = runtime.environ[TOKEN_VARIABLE] = _throwaway_token(runtime.scratch)
        runtime.secret(token)
        message = f"{TOKEN_VARIABLE} is not set, so the cases use a throwaway token"
        runtime.emit(Finding("notice", "throwaway-token", message))


@cache
def _throwaway_token(scratch: Path) -> str:
    """One for each scratch folder. The two engines of `both` share that, and a workflow may pass its token on."""
    return os.urandom(16).hex()


def require_token(workflow: Workflow, runtime: Runtime, advice: str) -> str:
    """The API token. kdeps has no `apiServer` without one, even if all its routes are public."""
    token = api_token(runtime.environ)
    if workflow.api_server and not token:
        message = f"apiServer requires {TOKEN_VARIABLE} or api_auth_token in ~/.kdeps/config.yaml"
        raise InputError(message, workflow.api_server.location, advice)
    return token
