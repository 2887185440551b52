"""Command and MCP patterns from their text. A bad one raises a `ValueError` that says why."""

from __future__ import annotations

from kdeps_test.policy.globs.words import WordPattern
from kdeps_test.policy.model import CommandPattern, McpPattern


def command_pattern(text: str) -> CommandPattern:
    # The Bash parser takes long to import, and a policy may have no command rules.
    from kdeps_test.policy.bash.patterns import read_pattern  # noqa: PLC0415

    return tuple(tuple(map(WordPattern, stage)) for stage in read_pattern(text))


def single_command_pattern(text: str) -> CommandPattern:
    stages = command_pattern(text)
    if len(stages) > 1:
        raise ValueError("an allow rule cannot be a pipeline; allow each of its commands apart")
    return stages


def mcp_pattern(text: str) -> McpPattern:
    return tuple(map(WordPattern, text.split("/")))
