"""The whole of a loaded workflow."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Finding, Location
from kdeps_test.workflow.editions import Edition
from kdeps_test.workflow.model.actions import Action
from kdeps_test.workflow.model.cases import WorkflowCase
from kdeps_test.workflow.model.components import Component
from kdeps_test.workflow.model.resources import Resource
from kdeps_test.workflow.model.settings import AgentSettings, ApiServer, Config, Route, Session
from kdeps_test.workflow.model.text import Text


class KeyNames(NamedTuple):
    """What a manifest's format calls the things that have moved, for messages that name them."""

    case: str  # test or eval
    cases: str  # the key of their list
    api_server: str
    agent_settings: str
    flow: str  # what stands before `requires`, `items`, `loop` and `onError`: nothing, or "flow."
    chat: Mapping[str, str]  # the path under `chat:` of each flat field that is written elsewhere

    def in_chat(self, field: str) -> str:
        """How a field of a chat is written, as in `context.prompt` for `prompt`."""
        return self.chat.get(field, field)


class Workflow(NamedTuple):
    name: Text
    version: Text
    description: Text
    target: Text
    resources: dict[str, Resource]  # by id: inline ones, then `resources/`, then those of components
    components: dict[str, Component]  # by name: local and installed ones, and the shipped ones that are called
    api_server: ApiServer | None
    web_server_port: int | None  # None without a `webServer`; 0 if it names no port
    session: Session | None
    agent_settings: AgentSettings
    has_file_input: bool  # `file` is among the input sources
    run_timeout: int  # v3's `deploy.limits.timeout` in nanoseconds, or 0
    run_timeout_location: Location
    settings_location: Location  # of `settings:` or `deploy:`, or else of the manifest
    keys: KeyNames
    cases: tuple[WorkflowCase, ...]
    config: Config
    environ: Mapping[str, str]  # the one given to `load`, with the config applied
    edition: Edition
    edition_guessed: bool
    findings: tuple[Finding, ...]  # what only loading can see; `lint.find_traps` includes them
    manifest: Path  # inside the scratch folder, for a package
    node: Node
    # The other agents of its agency, by name. None outside an agency, or if the workflow calls no agent.
    agents: Mapping[str, Workflow] | None = None
    # False under `workflow test`, which like `kdeps test` runs a workflow apart from its agency.
    agency_was_sought: bool = False

    @property
    def routes(self) -> tuple[Route, ...]:
        return self.api_server.routes if self.api_server else ()

    def all_resources(self) -> list[Resource]:
        """Those in `resources` and then those inside each component, so that a component's may come twice."""
        inside = [resource for component in self.components.values() for resource in component.resources]
        return [*self.resources.values(), *inside]

    def actions(self) -> list[Action]:
        """Every action that a request could reach, those inside components too."""
        distinct = {id(resource): resource for resource in self.all_resources()}
        return [action for resource in distinct.values() for action in resource.actions()]
