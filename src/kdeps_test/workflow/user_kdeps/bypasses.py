"""The calls of kdeps that do not come through the proxy, and so cannot be stubbed, recorded or replayed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun
from kdeps_test.frozen import frozen
from kdeps_test.results import Location
from kdeps_test.workflow.engine.order import Cycle, execution_order
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.engine.validations import unserved
from kdeps_test.workflow.model import Resource, Workflow
from kdeps_test.workflow.outbound.bypasses import program_text, refuse_bypass
from kdeps_test.workflow.outbound.calls import is_loopback
from kdeps_test.workflow.user_kdeps.events import action_location
from kdeps_test.workflow.user_kdeps.unsent import start_of_url

Part = tuple[tuple[str | int, ...], Node]  # a node of a resource, with its path

_ADVICE = "run this workflow with `engine: builtin`, or let it call live, with no stubs for APIs and `recordings: off`"
_PROGRAM_HOLDERS = ("exec", "python")  # resource types, and the components that later take their place
_PROGRAM_KEYS = ("command", "script", "scriptFile")
_HOST = re.compile(r"https?://\[?(::1|[\w.-]+)")
_NOT_HTTP = ("email", "browser")
_HOLDERS_OF_DATA = ("data", "headers", "apiResponse", "validations", "env")  # a key inside these is the user's own


@frozen
class Bypass:
    reason: str
    location: Location


class Bypasses:
    """Those that can be told from the workflow's files."""

    def __init__(self, workflow: Workflow, environ: Mapping[str, str]) -> None:
        self._workflow = workflow
        self._environ = environ
        ids: Sequence[str] = ()
        with suppress(Cycle):
            ids = execution_order(workflow)
        self._parts = {resource_id: list(self._reachable_from(resource_id)) for resource_id in ids}

    def refuse(self, request: Request) -> None:
        """Raise `CannotRun` if the request may lead kdeps itself to make such a call."""
        for path, node in self._parts_for(request):
            if bypass := self._bypass_at(path, node):
                message = f"{bypass.reason}, so no stub or recording can stand in for it under kdeps"
                raise CannotRun(message, bypass.location, _ADVICE)

    def refuse_programs(self, request: Request, folder: Path) -> None:
        """The same for a command or script that is written to pass the proxy by."""
        for path, node in self._parts_for(request):
            name = node.get("name") if path[-1] == "component" else None
            if (name.text if name else path[-1]) in _PROGRAM_HOLDERS:
                refuse_bypass(program_text(_command_line(node), folder), node.entry_location)

    def has_any_in(self, resource: Resource) -> bool:
        return any(self._bypass_at(path, node) for path, node in self._parts.get(resource.id, ()))

    def _parts_for(self, request: Request) -> Iterator[Part]:
        for resource_id, parts in self._parts.items():
            if not unserved(self._workflow.resources[resource_id].validations, request.method, request.path):
                yield from parts

    def _reachable_from(self, resource_id: str) -> Iterator[Part]:
        """All that is written in the resource, and in the components, tools and agents that it names."""
        pending = [self._workflow.resources[resource_id]]
        seen = {id(pending[0])}
        while pending:
            for path, node in pending.pop().node.walk():
                if not path or any(step in _HOLDERS_OF_DATA for step in path):
                    continue
                yield path, node
                for named in self._named_by(path, node):
                    if id(named) not in seen:
                        seen.add(id(named))
                        pending.append(named)

    def _named_by(self, path: tuple[str | int, ...], node: Node) -> list[Resource]:
        resources = self._workflow.resources
        if path[-1] == "script" and node.text in resources:
            return [resources[node.text]]
        if path[-2:] == ("agent", "name") and (agent := (self._workflow.agents or {}).get(node.text)):
            return list(agent.resources.values())
        if path[-2:] == ("component", "name") or path[-2:-1] in (("componentTools",), ("components",)):
            component = self._workflow.components.get(node.text)
            in_outline = [resource for resource in resources.values() if resource.component == node.text]
            return list(component.resources) if component else in_outline
        return []

    def _bypass_at(self, path: tuple[str | int, ...], node: Node) -> Bypass | None:
        key, where = path[-1], node.entry_location
        if key == "tls" and isinstance(node.value, dict):
            return Bypass("a call with a `tls:` section never uses a proxy", where)
        if key == "connectionName" and self._workflow.config.http_connections.get(node.text, {}).get("proxy"):
            return Bypass(f'the connection "{node.text}" has a proxy of its own', where)
        if path[-2:] == ("scraper", "url"):
            host = _HOST.match(start_of_url(node, self._environ))
            if host and is_loopback(host[1]):
                return Bypass(f"a `scraper` calls {host[1]} directly", where)
        is_action = len(path) == 1 or (len(path) == 3 and path[0] in ("before", "after"))
        if key in _NOT_HTTP and is_action:
            return Bypass(f"the traffic of `{key}:` cannot be intercepted", where)
        return None


def _command_line(holder: Node) -> list[str]:
    """An `exec` or a `python` as a shell would have it: the program, its arguments, and a line a variable."""
    program, arguments, variables = [], [], []
    for path, node in holder.walk():
        if "args" in path:
            arguments.append(node.text)
        elif "env" in path:
            variables.append(f"\n{path[-1]}={node.text}")
        elif path and path[-1] in _PROGRAM_KEYS:
            program.append(node.text)
    return [*program, *arguments, *variables]


def not_replayed(resource: Resource) -> CannotRun:
    message = f'resource "{resource.id}" ran, and no call of it came through the proxy, so none was replayed'
    return CannotRun(message, action_location(resource), f"Go sends most calls to localhost directly; {_ADVICE}")
