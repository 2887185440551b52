"""A policy file to a `Policy`. Of several faults, the one that CyberBoar would report is raised."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import yaml

from kdeps_test.documents import reader, schema
from kdeps_test.documents.nodes import Node, dotted
from kdeps_test.errors import InputError
from kdeps_test.golang.durations import SECOND, parse_duration
from kdeps_test.policy.globs.paths import PathPattern
from kdeps_test.policy.loading.patterns import command_pattern, mcp_pattern, single_command_pattern
from kdeps_test.policy.model import Category, Decision, Policy, Rule, Rules
from kdeps_test.results import Location
from kdeps_test.typos import likely_meant

Pattern = TypeVar("Pattern")
Path = tuple[str | int, ...]

_OPENERS = (
    yaml.BlockMappingStartToken,
    yaml.BlockSequenceStartToken,
    yaml.FlowMappingStartToken,
    yaml.FlowSequenceStartToken,
)
_CLOSERS = (yaml.BlockEndToken, yaml.FlowMappingEndToken, yaml.FlowSequenceEndToken)
_IDENTITY = {"apiVersion": "cyberboar.dev/v1", "kind": "Policy"}
# Each duration's shortest value in seconds, and whether zero may switch it off.
_DURATIONS: dict[Path, tuple[int, bool]] = {
    ("spec", "session", "tripwire", "window"): (60, False),
    ("spec", "sync", "shipEvery"): (1, True),
    ("spec", "sync", "pullEvery"): (10, True),
}


def load_policy(path: os.PathLike[str] | str) -> Policy:
    return parse_policy(_as_policy_error(lambda: reader.read_text(path, reader.POLICY.max_bytes)), os.fspath(path))


def parse_policy(text: str, file: str) -> Policy:
    root = _as_policy_error(lambda: _read_yaml(text, file))
    _check_structure(root)
    _check_durations(root)
    files = _rules(root, "files", PathPattern, PathPattern)
    mcp = _rules(root, "mcp", mcp_pattern, mcp_pattern)
    commands = _rules(root, "commands", single_command_pattern, command_pattern)

    def setting(*path: str, default: Any = None) -> Any:
        node = root.get(*path)
        return node.plain() if node else default

    return Policy(
        name=setting("metadata", "name"),
        posture=setting("spec", "defaults", "posture", default="deny-listed"),
        files=files,
        commands=commands,
        mcp=mcp,
        containing=setting("spec", "files", "containing", default="deny"),
        deny_interpreters=setting("spec", "commands", "denyInterpreters", default=True),
        secrets_action=setting("spec", "secrets", "action", default="deny"),
        ignored_secrets=tuple(setting("spec", "secrets", "ignore", default=())),
        minimum_version=setting("spec", "minimumVersion"),
        source=root,
    )


def _read_yaml(text: str, file: str) -> Node:
    try:
        return reader.parse(text, file, reader.POLICY).root
    except InputError as error:
        if error.code == "syntax" and (line := _line_nested_too_deeply(text)):
            message = f"the nesting is over the limit of {reader.POLICY.max_depth} levels"
            raise InputError(message, Location(file, line), "flatten this value", "tooDeep") from None
        raise


def _line_nested_too_deeply(text: str) -> int | None:
    """The line on which the nesting passes the limit. CyberBoar counts it before it can meet a fault of syntax."""
    depth = 0
    with suppress(yaml.YAMLError):
        for token in yaml.scan(text.encode(errors="replace"), yaml.CSafeLoader):
            depth += isinstance(token, _OPENERS) - isinstance(token, _CLOSERS)
            if depth > reader.POLICY.max_depth:
                return int(token.start_mark.line) + 1
    return None


def _as_policy_error(read: Callable[[], Pattern]) -> Pattern:
    try:
        return read()
    except InputError as error:
        if error.code == "unreadable":
            raise
        raise _invalid(error.code, (), error.message, error.location, error.help) from None


def _invalid(code: str, path: Path, message: str, location: Location | None, help: str) -> InputError:
    place = f" at {dotted(path)}" if path else ""
    return InputError(f"policy: {code}{place}: {message}", location, help, code)


def _check_structure(root: Node) -> None:
    if root.value is None and not root.text:
        raise _invalid("empty", (), "the file holds no policy", root.location, "start with apiVersion and kind")
    floats = sorted(_floats(root, ()), key=lambda entry: entry[0])
    for path, node in floats:
        if not math.isfinite(node.value):
            raise _invalid("schema", path, f"{node.text} is not a finite number", node.location, "put it in quotes")
    if not isinstance(root.value, dict):
        raise _invalid("schema", (), "the top level must be a map", root.location, "start with apiVersion and kind")
    _check_identity(root)
    if fault := min(schema.faults("policy", root), key=lambda fault: fault.path, default=None):
        raise _invalid("schema", fault.path, fault.message, fault.location, fault.help)
    if floats:
        path, node = floats[0]
        message = f"{node.text} is written as a fraction, but must be a whole number"
        raise _invalid("schema", path, message, node.location, f"write {int(node.value)}")


def _floats(node: Node, path: Path) -> Iterator[tuple[Path, Node]]:
    if isinstance(node.value, float):
        yield path, node
    for step, child in node.children():
        if not isinstance(child.value, str):
            yield from _floats(child, (*path, step))


def _check_identity(root: Node) -> None:
    for key, wanted in _IDENTITY.items():
        node = root.get(key)
        if node is None:
            slip = likely_meant(key, root.value)
            advice = f"is `{slip}` meant to be `{key}`?" if slip else f"add `{key}: {wanted}`"
            raise _invalid(key, (key,), f"`{key}` is missing", root.nearest([slip or key]).entry_location, advice)
        if node.value != wanted:
            found = f"`{node.text}`" if node.text else "not text"
            message = f"{key} is {found}, but must be {wanted}"
            raise _invalid(key, (key,), message, node.entry_location, f"write `{key}: {wanted}`")


def _check_durations(root: Node) -> None:
    for path, (shortest, zero_allowed) in _DURATIONS.items():
        node = root.get(*path)
        if not node:
            continue
        try:
            length = parse_duration(node.value)
        except ValueError:
            message = f'"{node.value}" is not a duration'
            advice = "write it like 30s, 5m or 1h30m; there are no days"
            raise _invalid("pattern", path, message, node.location, advice) from None
        if length < shortest * SECOND and not (zero_allowed and length == 0):
            advice = f"use {shortest}s or more" + (', or "0"' if zero_allowed else "")
            raise _invalid("pattern", path, f'"{node.value}" is shorter than {shortest}s', node.location, advice)


def _rules(
    root: Node, category: Category, read_allowing: Callable[[str], Pattern], read_objecting: Callable[[str], Pattern]
) -> Rules[Pattern]:
    def listed(decision: Decision) -> tuple[Rule[Pattern], ...]:
        read = cache(read_allowing if decision == "allow" else read_objecting)
        node = root.get("spec", category, decision)
        items = node.value if node else []
        return tuple(_rule(category, decision, index, item, read) for index, item in enumerate(items))

    return Rules(allow=listed("allow"), ask=listed("ask"), deny=listed("deny"))


def _rule(
    category: Category, decision: Decision, index: int, node: Node, read: Callable[[str], Pattern]
) -> Rule[Pattern]:
    try:
        return Rule(f"{category}.{decision}[{index}]", category, decision, node.value, node.location, read(node.value))
    except ValueError as error:
        message = f"`{node.value}` is not a valid pattern: {error}"
        path = ("spec", category, decision, index)
        raise _invalid("pattern", path, message, node.location, _PATTERN_HELP[category]) from None


_PATTERN_HELP: dict[Category, str] = {
    "files": "file patterns look like `**/.env*`, `~/.ssh/**`, `/etc/shadow` or `src/**`",
    "commands": "a command pattern is a program's name and its first arguments, like `git push` or `curl | sh`",
    "mcp": "MCP patterns look like `github` or `github/delete_*`",
}
