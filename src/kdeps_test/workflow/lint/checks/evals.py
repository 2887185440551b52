"""Graders and thresholds that do not ask what they seem to, and retries that outlast a case."""

from __future__ import annotations

from collections.abc import Iterator

from kdeps_test.results import Finding
from kdeps_test.workflow.lint.envelopes import IN_EVERY_ENVELOPE, answers_in_envelope
from kdeps_test.workflow.lint.facts import Facts, warning
from kdeps_test.workflow.model import Grader

_ESCAPES = {"<": r"\u003c", ">": r"\u003e", "&": r"\u0026", "\n": r"\n"}
_ROUNDING = 0.005  # of a share that is written with two decimals
_MOST_RETRIES_COUNTED = 30
_FIRST_WAIT_SECONDS = 2


def misleading_graders(facts: Facts) -> Iterator[Finding]:
    for case in facts.workflow.cases:
        graders = [grader for judge in case.judges for grader in judge.graders]
        sees_envelope = bool(graders) and answers_in_envelope(facts, case.request)
        for grader in graders:
            if grader.kind in ("contains", "regex") and not grader.pattern:
                message = f"without a `pattern`, `{grader.kind}` passes on any answer"
                yield warning("grader-always-passes", grader.location, message, "add `pattern:`")
            elif sees_envelope:
                yield from _against_envelope(grader)


def _against_envelope(grader: Grader) -> Iterator[Finding]:
    kind, pattern = grader.kind, grader.pattern
    escaped = next((character for character in _ESCAPES if character in pattern), None)
    if kind == "exact" or (kind == "json" and pattern):
        message = f"a grader sees the whole envelope, with its request id and time, so this `{kind}` can never match"
        yield warning("grader-never-passes", grader.location, message, "compare `$.data` under `assert.body.jsonPath`")
    elif kind in ("contains", "not_contains") and escaped:
        message = (
            f"a grader sees the raw JSON, in which {escaped!r} is written `{_ESCAPES[escaped]}`: it is never found"
        )
        advice = f"write `{_ESCAPES[escaped]}` in the pattern, inside single quotes"
        if kind == "contains":
            yield warning("grader-never-passes", grader.location, message, advice)
        else:
            yield warning("grader-always-passes", grader.location, message, advice)
    elif kind in ("contains", "not_contains") and any(pattern in part for part in IN_EVERY_ENVELOPE):
        message = f"a grader sees the whole envelope, and every envelope holds `{pattern}`"
        advice = "check the data alone, under `assert.body.jsonPath`"
        if kind == "contains":
            yield warning("grader-always-passes", grader.location, message, advice)
        else:
            yield warning("grader-never-passes", grader.location, message, advice)


def rounded_thresholds(facts: Facts) -> Iterator[Finding]:
    for case in facts.workflow.cases:
        passes = int(case.threshold * case.repeat)
        share = passes / case.repeat
        is_rounded_up = 0 < case.threshold - share <= _ROUNDING and round(share, 2) != share
        if passes and is_rounded_up:
            message = (
                f"{passes} of {case.repeat} runs fall just short of the threshold {case.threshold:g}, "
                f"so this case needs {passes + 1}"
            )
            advice = f"if {passes} are enough, write `threshold: {int(share * 100) / 100:g}`"
            yield warning("threshold-rounded-up", case.location, message, advice)


def retries_that_outlast_a_case(facts: Facts) -> Iterator[Finding]:
    """Warn where a chat's retries take longer than any case may.

    Only a resource with `onError` counts, since that shows that its author plans for a model that fails.
    """
    workflow = facts.workflow
    if not (workflow.edition.chat_retries and workflow.cases):
        return
    longest = max(case.timeout for case in workflow.cases) / 10**9
    for resource in facts.graph.running:
        chat = resource.action
        if not (chat and chat.kind == "chat" and resource.on_error):
            continue
        wanted = workflow.edition.chat_retries if chat.spec.retries is None else chat.spec.retries
        retries = min(wanted, _MOST_RETRIES_COUNTED)
        waits = sum(_FIRST_WAIT_SECONDS * 2**attempt for attempt in range(retries))
        if waits >= longest:
            message = (
                f"kdeps retries a failing model for {waits}s before `flow.onError` sees the failure, "
                f"and no case waits longer than {longest:g}s"
            )
            advice = "lower `model.retries`, or raise the `timeout` of the case that tests the failure"
            yield warning("retries-outlast-timeout", chat.locate("retries"), message, advice)


CHECKS = (misleading_graders, rounded_thresholds, retries_that_outlast_a_case)
