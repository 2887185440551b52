"""What became of one of the base's cases and of its expectations."""

from __future__ import annotations

from collections.abc import Iterator

from kdeps_test.results import Finding, Location
from kdeps_test.workflow.compare.edit import Edit, route_of
from kdeps_test.workflow.compare.pairing import asks_as_much, pair_steps, replacements
from kdeps_test.workflow.compare.records import Expectation, Position, Tried, WrittenCase
from kdeps_test.workflow.compare.refusals import is_refusal


def of_case(edit: Edit, tried: Tried, successor: WrittenCase | None, is_reported: bool) -> Iterator[Finding]:
    """`is_reported`: the case has shown a loosening already, which its edits only follow."""
    broken = set() if is_reported else _newly_unmet(edit, tried)
    in_doubt = set() if is_reported else _in_doubt(edit, tried)
    if successor is None:
        removed = _removed(edit, tried, broken, is_reported)
        yield _doubted(edit, tried, removed) if in_doubt else removed
        return
    yield from _newly_stubbed(edit, tried.case, successor)
    steps = pair_steps(tried.case.steps, successor.steps)
    for number, request in enumerate(tried.case.steps):
        later = successor.steps[steps[number]] if number in steps else None
        if later and later.text != request.text:
            yield edit.informs(f'request of "{successor.name}"', request.text, later.text, successor.location)
            if route_of(request, edit.now) not in (None, route_of(later, edit.now)):
                later = None  # it was pointed at another route, so it asserts nothing of the old one any more
        # A request that is now refused on purpose has no use for the assertions on its old answer.
        is_now_refused = later and is_refusal(later.expected_status) and not is_refusal(request.expected_status)
        for index, new in replacements(request.expectations, later.expectations if later else ()).items():
            old = request.expectations[index]
            where = new.location if new else successor.location
            asks_less = not is_now_refused and not (new and asks_as_much(old, new))
            if asks_less and (number, index) in broken:
                yield _weakened(edit, tried.case, number, old, new, where)
            elif old.subject == "stub":  # one for the whole suite is in every case, and is to be shown once
                yield edit.informs("demand of a stub", str(old), str(new or ""), _line_of(new, edit))
            else:
                shown = edit.informs(f'expectation of "{successor.name}"', str(old), str(new or ""), where)
                yield _doubted(edit, tried, shown) if asks_less and (number, index) in in_doubt else shown
    if successor.threshold < tried.case.threshold or successor.repeat < tried.case.repeat:
        fewer = _fewer_passes(edit, tried.case, successor, would_fail=bool(broken))
        yield _doubted(edit, tried, fewer) if in_doubt else fewer


def _newly_stubbed(edit: Edit, case: WrittenCase, successor: WrittenCase) -> Iterator[Finding]:
    """A stub takes a resource out of the test. The finding names no case, so that a suite's stub is shown once."""
    for name, where in successor.stubbed.items():
        was_there = any((each,) in edit.then.values for each in (name, name.removeprefix(f"{edit.now.name}/")))
        if was_there and name not in case.stubbed:
            change = edit.loosening(f"resource {name}", "tested", "stubbed", "", "", "")
            message = f'a stub now stands in for the resource "{name}", in a case that ran it before'
            yield Finding("error", "lowered-gate", message, where, change=change)


def _in_doubt(edit: Edit, tried: Tried) -> set[Position]:
    """The expectations that fail on both revisions, and those that the change may break but could not be tried."""
    doubted = set(tried.now.unmet & tried.then.unmet)
    if tried.now.stopped and edit.may_change_answers:
        for number, request in enumerate(tried.case.steps):
            if tried.now.status(number) is None:
                # A step without assertions still has to get an answer that is no error.
                doubted.update((number, index) for index in range(len(request.expectations) or 1))
    reach = _steps_with_routes(edit, tried.case)
    return {(number, index) for number, index in doubted if number < reach}


def _doubted(edit: Edit, tried: Tried, finding: Finding) -> Finding:
    """A removal that would only be shown, as a loosening: nothing says that what was removed would still pass."""
    if finding.level == "error":
        return finding
    assert finding.change
    shown = finding.change
    before, after = ("passes", "could not be tried") if tried.now.stopped else ("fails", "fails")
    change = edit.loosening(shown.part, shown.old, shown.new, tried.case.steps[0].text, before, after)
    why = tried.now.stopped or "it fails on both revisions"
    message = f"{finding.message}\nas it was, the case is not known to pass after this change: {why}"
    return Finding("error", "may-loosen", message, finding.location, change=change)


def _line_of(expectation: Expectation | None, edit: Edit) -> Location:
    return expectation.location if expectation else Location(edit.now.file)


def _newly_unmet(edit: Edit, tried: Tried) -> set[Position]:
    """The expectations that the base meets and the checkout does not, short of any step whose route was removed."""
    reach = _steps_with_routes(edit, tried.case)
    return {(number, index) for number, index in tried.now.unmet - tried.then.unmet if number < reach}


def _steps_with_routes(edit: Edit, case: WrittenCase) -> int:
    for number, request in enumerate(case.steps):
        if route_of(request, edit.then) and not route_of(request, edit.now):
            return number
    return len(case.steps)


def _removed(edit: Edit, tried: Tried, broken: set[Position], is_reported: bool) -> Finding:
    case = tried.case
    part, where = f'case "{case.name}"', _line_after_removal(edit, case)
    keeps_its_routes = _steps_with_routes(edit, case) == len(case.steps)
    breaks_otherwise = tried.now.fails and not tried.then.fails and keeps_its_routes and not is_reported
    if not (broken or breaks_otherwise):
        return edit.informs(part, case.steps[0].title, "", where)
    number, index = min(broken, default=(len(tried.now.answered) - 1, None))
    request = case.steps[number]
    unmet = (
        "it can no longer be run to its last step"
        if index is None
        else (f"`{request.expectations[index]}` does not hold")
    )
    change = edit.loosening(part, request.title, "", request.text, "passes", "fails")
    message = f'the case "{case.name}" ({case.location}) was removed, and would now fail: {unmet}'
    return Finding("error", "removed-case", message, where, change=change)


def _line_after_removal(edit: Edit, case: WrittenCase) -> Location:
    """The start of the cases that are left, if any: the removed lines are in no file."""
    name = case.location.file.rpartition("/")[2]
    beside = [each.location for each in edit.now.cases if each.location.file.endswith(f"/{name}")]
    return min(beside, key=lambda each: abs(each.line - case.location.line), default=Location(edit.now.file))


def _weakened(
    edit: Edit, case: WrittenCase, number: int, old: Expectation, new: Expectation | None, where: Location
) -> Finding:
    witness = case.steps[number].text
    change = edit.loosening(f'expectation of "{case.name}"', str(old), str(new or ""), witness, "passes", "fails")
    fate = f"was weakened to `{new}`" if new else "was removed"
    message = f'in the case "{case.name}", `{old}` {fate}, and would now fail'
    return Finding("error", "removed-assertion", message, where, change=change)


def _fewer_passes(edit: Edit, case: WrittenCase, successor: WrittenCase, would_fail: bool) -> Finding:
    part = f'runs of "{successor.name}"'
    old, new = (f"{each.repeat} at threshold {each.threshold:g}" for each in (case, successor))
    if not would_fail:
        return edit.informs(part, old, new, successor.location)
    change = edit.loosening(part, old, new, case.steps[0].text, "passes", "fails")
    message = f"the {part} went from {old} to {new}, and with the old value the case would now fail"
    return Finding("error", "removed-assertion", message, successor.location, change=change)
