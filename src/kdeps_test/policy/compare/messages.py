"""Changes and witnesses as findings, and as cases to paste."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from kdeps_test.policy.compare.diff import Change, Difference
from kdeps_test.policy.compare.edits import CWD, HOME, WORKSPACE, Witness
from kdeps_test.policy.loading.cases import MAX_NAME_BYTES
from kdeps_test.policy.model import Action, Decision, Policy, Verdict
from kdeps_test.policy.outcomes import cause
from kdeps_test.results import Finding, Level, Location

# The code and the explanation of a side effect, by the decision that it starts from.
_SIDE_EFFECTS = {
    "deny": ("other-case-asks", "unlike an allow rule, an ask rule covers any letter case, link or outer folder"),
    "ask": ("option-as-glob", "other rules cover the option when it is written out, but not as a file-name glob"),
}


def described(witness: Witness) -> str:
    action = witness.action
    usual = {"cwd": CWD, "home": HOME, "workspace": WORKSPACE}
    facts = [f"{name} {path}" for name, path in action.places.by_name().items() if path != usual[name]]
    if witness.file:
        facts.append(f"a folder that holds {witness.shown_file}")
    return f"{action.kind}: {action.text}" + (f" ({', '.join(facts)})" if facts else "")


def both_sides(old: Policy, new: Policy, before: Verdict, after: Verdict, shown: str = "") -> str:
    """`shown` is what to call the new policy's file, if not by its own name."""
    return f"was {_side(old, before)}\nnow {_side(new, after, shown)}"


def _side(policy: Policy, verdict: Verdict, shown: str = "") -> str:
    if not (note := cause(policy, verdict)):
        return f"{verdict.decision}: {verdict.rule}"
    if not note.location:
        return f"{verdict.decision}: {note.message}"
    return f"{verdict.decision}: {note.location._replace(file=shown or note.location.file)}: {note.message}"


def findings(old: Policy, new: Policy, difference: Difference, shown: str = "") -> Iterator[Finding]:
    """The loosenings first."""

    def finding(level: Level, code: str, change: Change, fallback: Location, advice: str = "") -> Finding:
        witness, before, after = change
        headline = f"{before.decision} -> {after.decision}, {described(witness)}"
        where = after.matched.location if after.matched else fallback
        return Finding(level, code, f"{headline}\n{both_sides(old, new, before, after, shown)}", where, advice)

    for change, location in difference.loosened.items():
        yield finding("error", "loosened", change, location)
    for doubt, location in difference.doubtful.items():
        yield Finding("error", "may-loosen", doubt, location)
    for change, location in difference.side_effects.items():
        code, explanation = _SIDE_EFFECTS[change.before.decision]
        yield finding("notice", code, change, location, explanation)
    for change in difference.tightened:
        note = cause(new, change.after)
        yield finding("notice", "tightened", change, (note and note.location) or new.location())


def case_text(name: str, action: Action, expect: Decision) -> str:
    """One item of `tests:`."""
    name = re.sub(r"[\r\n]", " ", name).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    fields: dict[str, str] = {action.kind: action.text}
    if action.shell != "bash":
        fields["shell"] = action.shell
    if action.kind != "mcp":
        fields |= action.places.by_name()
    lines = [f"- name: {_scalar(name)}", "  action:", *(f"    {key}: {_scalar(text)}" for key, text in fields.items())]
    return "".join(f"  {line}\n" for line in [*lines, f"  expect: {expect}"])


def _scalar(text: str) -> str:
    if re.fullmatch(r"(?:[A-Za-z/]|~/)[\w/.= -]*[\w/]", text) and text.lower() not in ("true", "false", "null"):
        return text
    if "\\" in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=not text.isprintable())
