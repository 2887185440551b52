"""Starter cases for a workflow that has none: one for each route and method, added without touching the rest."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.workflow.model import Rule, Workflow

_FILLER = "example"
_EMPTY_TESTS = r"""["']?tests["']?\s*:\s*(\[\s*\]|null|~)?\s*(#.*\s*)?"""
_KEEPS_BLANK_LINES = r"[|>]\d?\+"  # a block text that would take in a blank line after it
_SAMPLES: dict[str, Any] = {
    "boolean": True,
    "object": {"key": _FILLER},
    "email": "someone@example.com",
    "url": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "date": "2026-01-01",
}


class Starter(NamedTuple):
    method: str
    path: str
    fields: dict[str, Any]

    def text(self, status: int | None, remark: str = "") -> str:
        """One item of `tests:`. A remark says why it is commented out."""
        lines = [f"- name: {_flow(f'{self.method} {self.path}')}", "  request:", f"    method: {self.method}"]
        lines.append(f"    path: {_flow(self.path)}")
        if self.fields and self.method in ("GET", "DELETE"):
            query = {name: value if isinstance(value, str) else _flow(value) for name, value in self.fields.items()}
            lines.append(f"    query: {_flow(query)}")
        elif self.fields:
            lines.append(f"    body: {_flow(self.fields)}")
        lines += ["  assert:", f"    status: {status}"] if status else []
        if remark:
            lines = [f"# {line}" for line in (re.sub(r"[\s{}]+", " ", remark), *lines)]
        return "".join(f"  {line}\n" for line in lines)


def starters(workflow: Workflow) -> list[Starter]:
    fields = dict(_wanted_fields(workflow))
    found = [
        Starter(str(method), re.sub(r"(?<=/)(\*|:[^/]*)(?=/|$)", _FILLER, route.path).replace(" ", "%20"), fields)
        for route in workflow.routes
        for method in route.methods
    ]
    return found or [Starter("GET", "/health", {})]


def _wanted_fields(workflow: Workflow) -> Iterator[tuple[str, Any]]:
    """Values that the validations are likely to accept. Later entries replace earlier ones."""
    gates = [resource.validations for resource in workflow.resources.values()]
    checked = (name for gate in gates for check in gate.check for name in re.findall(r"get\(['\"]([\w-]+)['\"]", check))
    yield from ((name, _FILLER) for name in checked if name not in workflow.resources)
    yield from ((str(name), _FILLER) for gate in gates for name in gate.required)
    yield from ((str(rule.field), _sample(rule)) for gate in gates for rule in gate.rules if rule.type != "integer")


def _sample(rule: Rule) -> Any:
    if rule.enum:
        return rule.enum[0]
    if rule.type == "number":
        bound = next((bound for bound in (rule.minimum, rule.maximum) if bound is not None), 1.0)
        return int(bound) if float(bound).is_integer() else bound
    if rule.type == "array":
        return [_FILLER] * min(rule.min_items or 1, 100)
    return _SAMPLES.get(rule.type, _FILLER.ljust(min(rule.min_length or 0, 1000), "x")[: rule.max_length])


def _flow(value: Any) -> str:
    """JSON is YAML. Its doubled braces are parted, since Jinja2 may read the file first."""
    return re.sub(r"}(?=})", "} ", json.dumps(value, ensure_ascii=False, default=str))


def with_cases(workflow: Workflow, manifest: str, comment: str, cases: Sequence[str]) -> str:
    """The manifest's text, with `tests:` at the end of its first document or in place of an empty one."""
    root, lines = workflow.node, re.findall(r".*\n|.+", manifest)
    if root.style == "flow" or root.column != 1:
        message = "cases can be added only to a manifest whose keys start at the margin"
        raise InputError(message, Location(str(workflow.manifest)), "add `tests:` by hand")
    newline = "\r\n" if "\r\n" in manifest else "\n"
    block = f"{comment}tests:\n{''.join(cases)}".replace("\n", newline)
    if empty := root.get("tests"):
        line = empty.entry_location.line - 1
        if line >= len(lines) or not re.fullmatch(_EMPTY_TESTS, lines[line]):
            raise InputError(
                "cases cannot be added to this `tests:`", empty.entry_location, "remove it, and run init again"
            )
        remark = lines[line].partition("#")[2]
        return "".join([*lines[:line], f"#{remark}" if remark else "", block, *lines[line + 1 :]])
    markers = (n for n, line in enumerate(lines) if n >= root.line and re.match(r"(---|\.\.\.)(\s|$)", line))
    end = next(markers, len(lines))
    before = "".join(lines[:end])
    gap = "" if re.search(_KEEPS_BLANK_LINES, before) else newline
    return "".join([before, "" if before.endswith("\n") else newline, gap, block, *lines[end:]])
