"""The verdicts that several parts of the engine give."""

from __future__ import annotations

from typing import Any

from kdeps_test.policy.model import Category, Rule, Verdict
from kdeps_test.policy.platforms.interface import RefusedPath


def matched(rule: Rule[Any], subject: str) -> Verdict:
    """The verdict of a rule that surely matches."""
    return Verdict(rule.decision, rule.id, f"{subject} matches {rule}", "rule", reported=rule, matched=rule)


def unopposed(subject: str) -> Verdict:
    """The verdict on what no rule matches, in a category that is not restricted."""
    reason = f"{subject} matches no rule, and posture.deny-listed allows the rest"
    return Verdict("allow", "posture.deny-listed", reason, "posture")


def not_covered(category: Category, subject: str) -> Verdict:
    """The verdict on what no rule matches, in a restricted category."""
    reason = f"{subject} is not covered by {category}.allow, as posture.allow-listed requires"
    return Verdict("deny", "posture.allow-listed", reason, "posture", uncovered=category)


def refused_path(refusal: RefusedPath) -> Verdict:
    return Verdict("deny", refusal.rule, str(refusal), "built-in")


def error_denial(rule: str, reason: str) -> Verdict:
    """The denial of an action that could not be judged."""
    return Verdict("deny", rule, reason, "error")
