"""Differences as findings."""

from __future__ import annotations

from dataclasses import replace

from kdeps_test.policy.cases.case_lines import case_lines, case_name
from kdeps_test.policy.cases.outcomes import cause
from kdeps_test.policy.compare.diff import Code, Difference
from kdeps_test.policy.compare.everyday import USUAL_PLACES
from kdeps_test.policy.compare.text_changes import Effect
from kdeps_test.policy.compare.witnesses import Witness
from kdeps_test.policy.model import Policy, Verdict
from kdeps_test.results import Change, Finding, Level

# A side effect has none, since the edit that it belongs to has a finding of its own.
_EFFECTS: dict[Code, Effect] = {
    "loosened": "loosens",
    "may-loosen": "loosens",
    "tightened": "tightens",
    "policy-edited": "informs",
}


def describe(witness: Witness) -> str:
    """The action in one line. It names only the places that are not the usual ones."""
    action = witness.action
    usual = USUAL_PLACES.by_name()
    facts = [f"{name} {path}" for name, path in action.places.by_name().items() if path != usual[name]]
    if witness.file:
        facts.append(f"a folder that holds {witness.shown_file}")
    return f"{action.kind}: {action.text}" + (f" ({', '.join(facts)})" if facts else "")


def both_sides(old: Policy, new: Policy, before: Verdict, after: Verdict, shown: str = "") -> str:
    """Two lines that say what decided in each policy. `shown` is another name for the new policy's file."""
    return f"was {_side(old, before)}\nnow {_side(new, after, shown)}"


def _side(policy: Policy, verdict: Verdict, shown: str = "") -> str:
    note = cause(policy, verdict)
    if not note:
        return f"{verdict.decision}: {verdict.rule}"
    if not note.location:
        return f"{verdict.decision}: {note.message}"
    return f"{verdict.decision}: {note.location._replace(file=shown or note.location.file)}: {note.message}"


def as_finding(old: Policy, new: Policy, difference: Difference, shown: str = "") -> Finding:
    """A finding on the changed line. `shown` is another name for the new policy's file."""
    example, text = difference.example, difference.text
    if example:
        headline = f"{example.before.decision} -> {example.after.decision}, {describe(example.witness)}"
        lines = [headline, both_sides(old, new, example.before, example.after, shown), str(text)]
    else:
        lines = [str(text)]
    if difference.reason:
        lines.append(difference.reason)
    level: Level = "error" if difference.fails else "notice"
    return Finding(level, difference.code, "\n".join(lines), text.location, change=_change(new, difference))


def _change(policy: Policy, difference: Difference) -> Change | None:
    if difference.code not in _EFFECTS:
        return None
    example, text = difference.example, difference.text
    change = Change(_EFFECTS[difference.code], "policy", policy.name, text.part, text.old, text.new)
    if not example:
        return change
    witness = describe(example.witness)
    return replace(change, witness=witness, before=example.before.decision, after=example.after.decision)


def example_case(difference: Difference) -> str:
    """The difference's example as a case that passes under the new policy. One that needs a file on disk gives none."""
    example = difference.example
    if example is None or example.witness.file:
        return ""
    action = example.witness.action
    return case_lines(case_name(action), action, example.after.decision)
