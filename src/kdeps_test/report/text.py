"""The sentences that several formats share."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from kdeps_test.results import Case, Finding, Location, Note, Review, Run, Suite

BODY_BYTES = 400
INTENT_ONLY = "Policy results show what a policy intends, not that a hook enforces it."


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def totals(run: Run) -> str:
    count = run.totals()
    parts = [f"{count.passed} passed", f"{count.failed} failed"]
    if count.errors:
        parts.append(plural(count.errors, "error"))
    if count.skipped:
        parts.append(f"{count.skipped} skipped")
    if count.warnings:
        parts.append(plural(count.warnings, "warning"))
    return ", ".join(parts)


def about(suite: Suite) -> str:
    """What the suite's verdicts rest on."""
    facts = [suite.follows and f"CyberBoar {suite.follows}", suite.edition and f"kdeps {suite.edition}"]
    return ", ".join([*filter(None, facts), *suite.upstreams])


def subject(suite: Suite) -> str:
    return suite.file if suite.policy in (None, suite.file) else f"{suite.file} against {suite.policy}"


def headline(case: Case) -> str:
    """The first line of the message, with the deciding rule as CyberBoar shows it."""
    first = case.message.partition("\n")[0] or case.status
    return f"{first} ({case.rule})" if case.rule and case.status == "failed" else first


def cut_body(body: str) -> str:
    data = body.encode(errors="replace")
    return body if len(data) <= BODY_BYTES else data[:BODY_BYTES].decode(errors="ignore") + "..."


def located(location: Location | None, text: str) -> str:
    return f"{location}: {text}" if location else text


def explanation(case: Case, with_response: bool = True) -> Iterator[tuple[str, str]]:
    """All that follows a failure's headline, as labelled texts that may span lines."""
    if rest := case.message.partition("\n")[2].rstrip():
        yield "detail", rest
    for label, value, kind in (
        ("expected", case.expected, case.expected_type),
        ("actual", case.actual, case.actual_type),
    ):
        if value is not None:
            yield label, f"{value} ({kind})" if kind else value
    for failure in case.also_failed:
        yield "also", _note(failure)
    if with_response and case.http_status and case.actual_type != "status":
        yield "status", str(case.http_status)
    if with_response and case.body:
        yield "body", cut_body(case.body).rstrip("\n")
    yield from reviews(case)
    if case.cause:
        yield "cause", _note(case.cause)
    for note in case.notes:
        yield "note", _note(note)
    if case.help:
        yield "help", case.help


def passing_share(case: Case) -> str:
    """`4/5 runs`, or nothing for a case that is not repeated."""
    return f"{case.runs.passed}/{case.runs.total} runs" if case.runs else ""


def reviews(case: Case) -> Iterator[tuple[str, str]]:
    """What each judge said. The same words in several runs are told once."""
    runs_by_words: dict[str, list[str]] = {}
    for review in case.reviews:
        runs_by_words.setdefault(_review(review), []).append(str(review.run))
    for words, runs in runs_by_words.items():
        noun = "run" if len(runs) == 1 else "runs"
        yield "judge", f"{words} ({noun} {', '.join(runs)})" if case.runs else words


def evidence(case: Case) -> list[str]:
    """What the pass of a repeated or judged case rests on, as lines."""
    share = [f"passed {passing_share(case)}, threshold {case.runs.threshold:g}"] if case.runs else []
    return share + plain_lines(reviews(case))


def _review(review: Review) -> str:
    verdict = "gave no verdict" if review.verdict == "unreadable" else review.verdict
    return f"{review.judge} {verdict}: {review.feedback}" if review.feedback.strip() else f"{review.judge} {verdict}"


def as_json(data: Any, indent: int | None = None) -> str:
    """JSON that a strict parser accepts, and that holds no command for a CI runner if it is printed.

    A byte that was not UTF-8 has come this far as a lone surrogate, and becomes U+FFFD.
    """
    text = json.dumps(data, indent=indent)
    if "\\ud" in text:
        repaired = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(data, ensure_ascii=False))
        text = json.dumps(json.loads(repaired), indent=indent)
    return text.replace("##", "#\\u0023") + "\n"


def advice(finding: Finding) -> Iterator[tuple[str, str]]:
    if finding.help:
        yield "help", finding.help
    if finding.snippet:
        yield "paste", "\n" + finding.snippet.rstrip("\n")


def plain_lines(labelled: Iterator[tuple[str, str]]) -> list[str]:
    return [f"{label}: {hanging(text, 2)}".replace(": \n", ":\n", 1) for label, text in labelled]


def hanging(text: str, indent: int) -> str:
    return text.replace("\n", "\n" + " " * indent)


def _note(note: Note) -> str:
    return located(note.location, note.message)
