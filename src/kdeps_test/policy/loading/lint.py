"""What `cyberboar check` remarks on in a valid policy, in its order and its words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kdeps_test.policy.model import CATEGORIES, FOLLOWED_VERSION, Category, Policy, Rule
from kdeps_test.results import Finding
from kdeps_test.typos import likely_meant

DUPLICATE = "duplicate-pattern"
CONFLICT = "conflicting-pattern"


def lint(policy: Policy) -> list[Finding]:
    repeats = [finding for category in CATEGORIES for finding in _repeats(policy, category)]
    return [*repeats, *_unmet_version(policy), *_unknown_secret_rules(policy)]


def _repeats(policy: Policy, category: Category) -> Iterator[Finding]:
    first_with_text: dict[str, Rule[Any]] = {}
    for rule in policy.category(category).all():
        text = rule.pattern.text if category == "files" else rule.text
        first = first_with_text.setdefault(text, rule)
        if first is rule:
            continue
        if first.decision == rule.decision:
            message = f"spec.{rule.id}: duplicates spec.{first.id}"
            advice = f"`{rule.text}` is already on line {first.location.line}; remove one"
            yield Finding("warning", DUPLICATE, message, rule.location, advice)
        else:
            message = f"spec.{rule.id}: also appears at spec.{first.id}; {rule.decision} wins over {first.decision}"
            advice = f"`{rule.text}` on line {first.location.line} never decides; keep the one that you mean"
            yield Finding("warning", CONFLICT, message, rule.location, advice)


def _unmet_version(policy: Policy) -> Iterator[Finding]:
    wanted = policy.minimum_version
    if wanted and _precedence(FOLLOWED_VERSION) < _precedence(wanted):
        message = (
            f"minimumVersion: {wanted}; the decisions here are those of CyberBoar {FOLLOWED_VERSION}, which is older"
        )
        advice = "a hook that is older than this minimum denies everything; the cases ignore it"
        yield Finding("warning", "minimum-version", message, policy.location("minimumVersion"), advice)


def _precedence(version: str) -> tuple[list[int], bool, list[tuple[bool, int, str]]]:
    """A sort key for semantic versions. A release follows its pre-releases, and in those, numbers come before words."""
    release, _, pre_release = version.removeprefix("v").partition("-")
    parts = [(False, int(part), "") if part.isdigit() else (True, 0, part) for part in pre_release.split(".")]
    return [int(number) for number in release.split(".")], not pre_release, parts


def _unknown_secret_rules(policy: Policy) -> Iterator[Finding]:
    if not policy.ignored_secrets:
        return
    # The detection rules take long to import, and few policies name any.
    from kdeps_test.secrets.detectors import DETECTORS  # noqa: PLC0415

    known = {detector.id for detector in DETECTORS}
    for index, name in enumerate(policy.ignored_secrets):
        if name not in known:
            # Looking for a near id is slow, and a list that is longer than ours is no typing slip.
            match = likely_meant(name, known) if index < len(known) else None
            message = f'secrets.ignore: no rule "{name}" in this version'
            advice = f"did you mean `{match}`?" if match else "it switches nothing off; remove it"
            yield Finding(
                "warning", "unknown-secret-rule", message, policy.location("secrets", "ignore", index), advice
            )
