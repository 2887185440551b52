"""From what the four trials of one workflow observed to the findings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from kdeps_test.errors import InputError
from kdeps_test.plurals import first_few
from kdeps_test.results import Finding, Location
from kdeps_test.workflow.compare import answers, case_edits, definitions, refusals
from kdeps_test.workflow.compare.edit import Edit
from kdeps_test.workflow.compare.gaps import no_longer_tested, not_compared
from kdeps_test.workflow.compare.pairing import pair_cases
from kdeps_test.workflow.compare.records import ObservedCase, Outlines, Tried, WrittenCase

Observed = Sequence[Any]  # all that one trial sent


def findings(
    manifest: str, old_on_old: Observed, old_on_new: Observed, new_on_old: Observed, new_on_new: Observed
) -> list[Finding]:
    """Each argument is named for the cases, and then for the revision that they ran on. Loosenings come first."""
    if crash := _crash([*old_on_old, *old_on_new, *new_on_old, *new_on_new]):
        return [Finding("error", "crash", f"while comparing, {crash}", Location(manifest))]
    outlines = next((each for each in old_on_new if isinstance(each, Outlines)), None)
    if outlines is None:
        return [not_compared(f"this workflow was not compared: {_failure(old_on_new)}", manifest)]
    edit = Edit(outlines.then, outlines.now)
    old_cases = _pair_outcomes(edit.then.cases, old_on_old, old_on_new)
    known = {case.requests for case in edit.then.cases}
    new_cases = [
        each for each in _pair_outcomes(edit.now.cases, new_on_old, new_on_new) if each.case.requests not in known
    ]
    tried = [*old_cases, *new_cases]
    found = [
        *definitions.of_routes(edit),
        *_of_old_cases(edit, old_cases),
        *(finding for each in new_cases for finding in refusals.of_new_case(edit, each)),
        *answers.of_answers(edit, tried),
        *definitions.of_guards(edit),
    ]
    if not outlines.only_one_loads:
        found += definitions.of_chats(edit, tried)
        found += definitions.of_hosts(edit, tried)
    found += definitions.of_tokens(edit)
    found += _of_gaps(edit, tried, manifest)
    return sorted(dict.fromkeys(found), key=lambda finding: finding.level != "error")


def _crash(observed: Observed) -> str:
    """A bug of ours may have hidden a loosening, so it fails the run."""
    messages = [each.message for each in observed if isinstance(each, InputError)]
    messages += [each.stopped for each in observed if isinstance(each, ObservedCase)]
    return next((message for message in messages if "kdeps-test crashed" in message), "")


def _failure(observed: Observed) -> str:
    errors = [each for each in observed if isinstance(each, InputError)]
    if not errors:
        return "it ran out of time"
    where = f"{errors[0].location}: " if errors[0].location else ""
    return where + errors[0].message.partition("\n")[0]


def _pair_outcomes(cases: Sequence[WrittenCase], on_old: Observed, on_new: Observed) -> list[Tried]:
    def outcomes(observed: Observed) -> list[ObservedCase]:
        sent = {each.position: each for each in observed if isinstance(each, ObservedCase)}
        failure = _failure(observed)
        return [sent.get(position) or ObservedCase(position, stopped=failure) for position in range(len(cases))]

    return list(map(Tried, cases, outcomes(on_old), outcomes(on_new)))


def _of_old_cases(edit: Edit, old_cases: Sequence[Tried]) -> Iterator[Finding]:
    if old_cases and not edit.now.cases:
        yield no_longer_tested(edit.now.name, "it has no cases", edit.now.file)
    pairs = pair_cases(edit.then.cases, edit.now.cases)
    for position, tried in enumerate(old_cases):
        successor = edit.now.cases[pairs[position]] if position in pairs else None
        let_through = list(refusals.of_old_case(edit, tried, successor))
        yield from let_through
        if edit.now.cases:
            yield from case_edits.of_case(edit, tried, successor, is_reported=bool(let_through))


def _of_gaps(edit: Edit, tried: Sequence[Tried], manifest: str) -> Iterator[Finding]:
    """One notice for each reason that kept cases from being compared."""
    by_reason: dict[str, list[str]] = {}
    for each in tried:
        reason = each.now.stopped or each.then.stopped
        if not reason and each.then.fails and each.now.fails:
            reason = "it fails on both revisions when run in a copy"
        if reason:
            by_reason.setdefault(reason, []).append(f'"{each.case.name}"')
    for reason, names in by_reason.items():
        cases = first_few(names)
        yield not_compared(f'in the workflow "{edit.now.name}", not compared for {cases}: {reason}', manifest)
