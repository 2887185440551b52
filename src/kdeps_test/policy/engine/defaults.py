"""The two verdicts of the posture, for what no rule matches."""

from __future__ import annotations

from kdeps_test.policy.model import Category, Verdict


def unopposed(subject: str) -> Verdict:
    return Verdict(
        "allow", "posture.deny-listed", f"{subject} matches no rule, and posture.deny-listed allows the rest"
    )


def not_covered(category: Category, subject: str) -> Verdict:
    reason = f"{subject} is not covered by {category}.allow, as posture.allow-listed requires"
    return Verdict("deny", "posture.allow-listed", reason, uncovered=category)
