"""The sentences that several formats share."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from kdeps_test.plurals import plural
from kdeps_test.report.diffs import LARGE, is_large
from kdeps_test.results import Case, Finding, Location, Note, Review, Run, Status, Suite

BODY_BYTES = 400
THROWAWAY_TOKEN = "throwaway-token"
INTENT_ONLY = "Policy results show what a policy intends, not that a hook enforces it."


def sentence(advice: str) -> str:
    """Advice of ours, which starts in lower case after `help:`, as a sentence that can stand alone."""
    starts_with_a_word = re.match(r"[a-z]+[ ,]", advice)
    text = advice[0].upper() + advice[1:] if starts_with_a_word else advice
    return text if text.endswith((".", "?", ":")) else f"{text}."


def shortened(text: str) -> str:
    """A long line without its middle."""
    half = LARGE // 2
    return text if len(text) <= LARGE else f"{text[:half]} ... {text[-half:]}"


def short_revision(text: str, run: Run) -> str:
    """The text with seven digits in place of the base's whole commit id."""
    is_commit_id = run.base and re.fullmatch(r"[0-9a-f]{40,64}", run.base)
    return text.replace(run.base, run.base[:7]) if run.base and is_commit_id else text


def tally(statuses: Counter[Status]) -> str:
    """The counts of one suite's cases that are not zero."""
    parts = [f"{statuses[status]} {status}" for status in ("passed", "failed", "skipped") if statuses[status]]
    if statuses["error"]:
        parts.append(plural(statuses["error"], "error"))
    return ", ".join(parts) or "no cases"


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
    facts = [suite.follows and f"CyberBoar {suite.follows}", _engine(suite)]
    return ", ".join([*filter(None, facts), *suite.upstreams])


def _engine(suite: Suite) -> str | None:
    built_in = f"built-in engine as kdeps {suite.edition}"
    own = f"your kdeps {suite.kdeps_version or ''}".strip()
    words = {"builtin": built_in, "kdeps": own, "both": f"{own} and the {built_in}"}
    return words.get(suite.engine or "", suite.edition and f"kdeps {suite.edition}")


def subject(suite: Suite) -> str:
    return suite.file if suite.policy in (None, suite.file) else f"{suite.file} against {suite.policy}"


def headline(case: Case) -> str:
    """The first line of the message, with the deciding rule as CyberBoar shows it."""
    first = case.message.partition("\n")[0] or case.status
    return f"{first} ({case.rule})" if case.rule and case.status == "failed" else first


def short_headline(case: Case) -> str:
    """The headline without the bulk of a large value, which the explanation shows."""
    return shortened(headline(case)) if _has_large_value(case) else headline(case)


def _has_large_value(case: Case) -> bool:
    return is_large(case.expected) or is_large(case.actual)


def fate(case: Case) -> str:
    return "failed" if case.status == "failed" else "could not run"


def may_lack_the_token(case: Case) -> bool:
    """Whether a made-up API token could be why the case did not pass."""
    told = f"{case.message} {case.cause.message if case.cause else ''}"
    return bool(case.fault) and (case.http_status == 401 or "KDEPS_API_AUTH_TOKEN" in told)


def in_brief(case: Case) -> str:
    """A failure with only its most telling notes: a policy's near misses, or how a workflow's value differs."""
    if case.rule:
        remarks = tuple(note for note in case.notes if note.location)
    else:
        remarks = tuple(note for note in case.notes if not note.location)
    return "\n".join(
        [short_headline(case), *plain_lines(explanation(replace(case, notes=remarks), with_response=False))]
    )


def shared_cause(case: Case) -> str:
    """What all the cases with this one's cause have in common."""
    lines = [case.message] if case.status == "error" or not case.cause else [case.cause.message]
    if case.help:
        lines.append(f"help: {case.help}")
    return "\n".join(lines)


def cut_body(body: str) -> str:
    data = body.encode(errors="replace")
    return body if len(data) <= BODY_BYTES else data[:BODY_BYTES].decode(errors="ignore") + "..."


def located(location: Location | None, text: str) -> str:
    return f"{location}: {text}" if location else text


def explanation(case: Case, with_response: bool = True) -> Iterator[tuple[str, str]]:
    """All that follows a failure's headline, as labelled texts that may span lines."""
    further_lines = case.message.partition("\n")[2].rstrip()
    if further_lines and not _has_large_value(case):
        yield "detail", further_lines
    yield from _values(case)
    for failure in case.also_failed:
        yield "also", _note(failure)
    if with_response and case.http_status and case.actual_type != "status":
        yield "status", str(case.http_status)
    if with_response and case.body and case.body != case.actual and not is_large(case.actual):
        yield "body", cut_body(case.body).rstrip("\n")
    yield from reviews(case)
    if case.cause:
        yield "cause", _note(case.cause)
    for note in case.notes:
        may_quote_a_value = case.diff and not note.location
        yield "note", shortened(note.message) if may_quote_a_value else _note(note)
    if case.help:
        yield "help", case.help


def _values(case: Case) -> Iterator[tuple[str, str]]:
    """What was expected and what came, unless the headline has said it all."""
    if case.diff:
        yield "diff", f"- expected, + actual\n{case.diff}"
        return
    is_in_headline = f" {case.expected}, got {case.actual}" in headline(case)
    is_beside_the_point = case.status == "error" and case.expected == case.actual
    if case.expected_type == case.actual_type and (is_in_headline or is_beside_the_point):
        return
    for label, value, kind in (
        ("expected", case.expected, case.expected_type),
        ("actual", case.actual, case.actual_type),
    ):
        if value is not None:
            yield label, f"{value} ({kind})" if kind else value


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


def plain_lines(labelled: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{label}: {hanging(text, 2)}".replace(": \n", ":\n", 1) for label, text in labelled]


def hanging(text: str, indent: int) -> str:
    return text.replace("\n", "\n" + " " * indent)


def _note(note: Note) -> str:
    return located(note.location, note.message)
