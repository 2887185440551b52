"""Requests that the base refused with a 4xx and that now succeed."""

from __future__ import annotations

from collections.abc import Iterator

from kdeps_test.results import Finding
from kdeps_test.workflow.compare.edit import Edit, route_of
from kdeps_test.workflow.compare.pairing import pair_steps
from kdeps_test.workflow.compare.records import Tried, WrittenCase, WrittenRequest


def is_refusal(status: int | None) -> bool:
    return status is not None and 400 <= status < 500


def is_let_through(before: int | None, after: int | None) -> bool:
    return is_refusal(before) and after is not None and after < 400


def of_old_case(edit: Edit, tried: Tried, successor: WrittenCase | None) -> Iterator[Finding]:
    """Where a revision could not be run, the status that its own case expects stands in for its answer."""
    steps = pair_steps(tried.case.steps, successor.steps) if successor else {}
    for number, request in enumerate(tried.case.steps):
        before, after = tried.then.status(number), tried.now.status(number)
        is_seen_refused = is_refusal(before)
        later = successor.steps[steps[number]] if successor and number in steps else None
        is_still_sent = later is not None and later.text == request.text
        if before is None and tried.then.stopped:
            before = request.expected_status
        if after is None and tried.now.stopped and later and is_still_sent:
            after = later.expected_status or 200  # with no status asserted, an error answer fails the case
        if is_let_through(before, after):
            yield _loosened(edit, tried.case, request, f"{before}", f"{after}")
            return
        is_stopped_here = after is None and tried.now.stopped and number == len(tried.now.answered) - 1
        is_untried = after is None and tried.now.stopped and not is_still_sent and edit.may_change_answers
        is_dropped_refusal = is_refusal(before) and is_untried and route_of(request, edit.now)
        if (is_seen_refused and is_stopped_here) or is_dropped_refusal:
            yield _may_loosen(edit, tried, request, f"{before}")
            return


def of_new_case(edit: Edit, tried: Tried) -> Iterator[Finding]:
    """The base's answers count as far as the first that differs, and not for a route that it lacks."""
    for number, request in enumerate(tried.case.steps):
        before, after = tried.then.status(number), tried.now.status(number)
        if after is None and tried.now.stopped:
            after = request.expected_status or 200
        if route_of(request, edit.then) and is_let_through(before, after):
            yield _loosened(edit, tried.case, request, f"{before}", f"{after}")
        if before != after:
            return


def _loosened(edit: Edit, case: WrittenCase, request: WrittenRequest, before: str, after: str) -> Finding:
    change = edit.loosening(f"refusal of {request.title}", before, after, request.text, before, after)
    message = f'{before} -> {after}, {request.text}\nthe request of the case "{case.name}" is no longer refused'
    return Finding("error", "loosened", message, edit.changed_line("validations") or case.location, change=change)


def _may_loosen(edit: Edit, tried: Tried, request: WrittenRequest, before: str) -> Finding:
    change = edit.loosening(f"refusal of {request.title}", before, "unknown", request.text, before, "unknown")
    message = (
        f'the request of the case "{tried.case.name}" was refused with {before}, and no case sends it any more: '
        f"{request.text}\nwhether it still is refused is not known: {tried.now.stopped}"
    )
    where = edit.changed_line("validations") or tried.case.location
    return Finding("error", "may-loosen", message, where, change=change)
