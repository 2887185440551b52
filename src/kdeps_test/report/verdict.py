"""Why a run passed or failed, in a few words: "2 loosened, 1 case failed"."""

from __future__ import annotations

from collections import Counter

from kdeps_test.codes import SUMMARIES
from kdeps_test.plurals import plural
from kdeps_test.report.digest import NOT_COMPARED, Digest
from kdeps_test.results import Run

_MOST_REASONS = 4


def outcome(run: Run) -> str:
    return "failed" if run.exit_code() else "passed"


def why(run: Run, digest: Digest) -> str:
    """What was loosened always comes first, even when that is allowed."""
    reasons = _loosenings(digest)
    if any(finding.code in NOT_COMPARED for finding in run.findings):
        reasons.append("not compared with the base")
    if run.exit_code():
        reasons += _broken_cases(digest) + _errors(run, digest)
    else:
        others = Counter(edit.label for edit in digest.edits if not edit.loosens)
        reasons += [f"{count} {label}" for label, count in others.items()]
        reasons.append(
            f"{plural(run.totals().passed, 'case')} passed" if reasons else plural(run.totals().passed, "case")
        )
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = ["and more"]
    return ", ".join(reasons)


def _loosenings(digest: Digest) -> list[str]:
    loosenings = [edit for edit in digest.edits if edit.loosens]
    if not loosenings:
        return []
    is_allowed = not any(edit.fails for edit in loosenings)
    return [f"{len(loosenings)} loosened (allowed)" if is_allowed else f"{len(loosenings)} loosened"]


def _broken_cases(digest: Digest) -> list[str]:
    faults = Counter(case.fault for breakage in digest.breakages for case in breakage.cases)
    invalid_files = sum(breakage.cases[0].invalid for breakage in digest.breakages)
    reasons = []
    if invalid_files:
        reasons.append(f"{plural(invalid_files, 'file')} could not load")
    if faults["mismatch"]:
        reasons.append(f"{plural(faults['mismatch'], 'case')} failed")
    if faults["error"]:
        reasons.append(f"{plural(faults['error'], 'case')} could not run")
    return reasons


def _errors(run: Run, digest: Digest) -> list[str]:
    reasons = []
    for code, count in Counter(finding.code for finding in digest.errors).items():
        if code == "unguarded":
            reasons.append(f"{plural(count, 'rule')} that no case guards")
        elif code == "strict":
            reasons.append(f"{plural(run.totals().warnings, 'warning')} under strict")
        elif code.startswith("newly-"):
            reasons.append("logged calls are let through")
        elif code == "low-coverage":
            reasons.append("coverage is too low")
        elif code not in NOT_COMPARED:
            summary = SUMMARIES.get(code, "another error")
            reasons.append(summary[0].lower() + summary[1:])
    return list(dict.fromkeys(reasons))
