"""Judge a call of an MCP tool."""

from __future__ import annotations

from kdeps_test.policy.engine.defaults import not_covered, unopposed
from kdeps_test.policy.folding import fold
from kdeps_test.policy.globs.words import WordPattern
from kdeps_test.policy.model import Decision, McpPattern, Policy, Rule, Verdict


def is_call(text: str) -> bool:
    server, _, tool = text.partition("/")
    return bool(server and tool) and "/" not in tool


def judge_call(policy: Policy, call: str) -> Verdict:
    names = call.split("/")
    folded = [fold(name) for name in names]
    subject = f"the MCP call {call}"

    def verdict(decision: Decision, rule: Rule[McpPattern]) -> Verdict:
        return Verdict(decision, rule.id, f"{subject} matches {rule}", rule)

    # A pattern that names only a server is the shorter sequence, so the tool is never compared.
    for rule in policy.mcp.deny + policy.mcp.ask:
        if all(map(WordPattern.matches_loosely, rule.pattern, names, folded)):
            return verdict("deny" if rule in policy.mcp.deny else "ask", rule)
    if not policy.restricts("mcp"):
        return unopposed(subject)
    for rule in policy.mcp.allow:
        if all(map(WordPattern.matches, rule.pattern, names)):
            return verdict("allow", rule)
    return not_covered("mcp", subject)
