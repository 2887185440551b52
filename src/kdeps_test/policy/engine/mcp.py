"""Judge a call of an MCP tool."""

from __future__ import annotations

from kdeps_test.policy.engine.verdicts import matched, not_covered, unopposed
from kdeps_test.policy.model import McpPattern, Policy, Verdict
from kdeps_test.policy.platforms.folding import fold


def is_call(text: str) -> bool:
    server, _, tool = text.partition("/")
    return bool(server and tool) and "/" not in tool


def judge_call(policy: Policy, call: str) -> Verdict:
    subject = f"the MCP call {call}"
    for rule in policy.mcp.deny + policy.mcp.ask:
        if matches_loosely(rule.pattern, call):
            return matched(rule, subject)
    if not policy.restricts("mcp"):
        return unopposed(subject)
    for rule in policy.mcp.allow:
        if _matches(rule.pattern, call):
            return matched(rule, subject)
    return not_covered("mcp", subject)


def _matches(pattern: McpPattern, call: str) -> bool:
    """Whether the pattern matches as written. One that names only a server is shorter, and skips the tool."""
    return all(word.matches(name) for word, name in zip(pattern, call.split("/"), strict=False))


def matches_loosely(pattern: McpPattern, call: str) -> bool:
    """Whether the pattern matches in any letter case."""
    return all(word.matches_loosely(name, fold(name)) for word, name in zip(pattern, call.split("/"), strict=False))
