"""Changes and witnesses as findings, and as cases to paste."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from kdeps_test.policy.gates.diff import Change, Difference
from kdeps_test.policy.gates.openings import CWD, HOME, WORKSPACE, Witness
from kdeps_test.policy.loading.cases import MAX_NAME_BYTES
from kdeps_test.policy.model import Action, Decision, Policy, Verdict
from kdeps_test.policy.outcomes import cause
from kdeps_test.results import Finding, Level, Location

_OTHER_CASE = "an ask rule ignores letter case and an allow rule does not; only such spellings are affected"


def described(witness: Witness) -> str:
    action = witness.action
    usual = {"cwd": CWD, "home": HOME, "workspace": WORKSPACE}
    unusual = [f"{name} {value}" for name in usual if (value := getattr(action, name)) != usual[name]]
    facts = ", ".join([*unusual, *([f"a folder that holds {witness.file}"] if witness.file else [])])
    return f"{action.kind}: {action.text}" + (f" ({facts})" if facts else "")


def both_sides(old: Policy, new: Policy, before: Verdict, after: Verdict, shown: str = "") -> str:
    """`shown` is what to call the new policy's file, if not by its own name."""
    lines = []
    for label, policy, verdict in (("was", old, before), ("now", new, after)):
        note = cause(policy, verdict)
        place = note.location if note else None
        place = place._replace(file=shown) if place and shown and label == "now" else place
        lines.append(
            f"{label} {verdict.decision}: {f'{place}: ' if place else ''}{note.message if note else verdict.rule}"
        )
    return "\n".join(lines)


def findings(old: Policy, new: Policy, difference: Difference, shown: str = "") -> Iterator[Finding]:
    """The loosenings first."""

    def finding(level: Level, code: str, change: Change, fallback: Location, advice: str = "") -> Finding:
        witness, before, after = change
        headline = f"{before.decision} -> {after.decision}, {described(witness)}"
        where = after.matched.location if after.matched else fallback
        return Finding(level, code, f"{headline}\n{both_sides(old, new, before, after, shown)}", where, advice)

    for outcome in difference.loosened:
        assert outcome.change
        yield finding("error", "loosened", outcome.change, outcome.location)
    for outcome in difference.doubtful:
        message = f"{outcome.edit}; no action was found that this loosens, but no rule that still covers it either"
        yield Finding("error", "may-loosen", message, outcome.location)
    for outcome in difference.loosened_in_other_case:
        assert outcome.change
        yield finding("notice", "other-case-asks", outcome.change, outcome.location, _OTHER_CASE)
    for change in difference.tightened:
        note = cause(new, change.after)
        yield finding("notice", "tightened", change, (note and note.location) or new.location())


def case_text(name: str, action: Action, expect: Decision) -> str:
    """One item of `tests:`."""
    name = re.sub(r"[\r\n]", " ", name).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    places = () if action.kind == "mcp" else ("cwd", "home", "workspace")
    fields = [(action.kind, action.text), *((place, getattr(action, place)) for place in places)]
    lines = [f"- name: {_scalar(name)}", "  action:", *(f"    {key}: {_scalar(text)}" for key, text in fields)]
    return "".join(f"  {line}\n" for line in [*lines, f"  expect: {expect}"])


def _scalar(text: str) -> str:
    if re.fullmatch(r"(?:[A-Za-z/]|~/)[\w/.= -]*[\w/]", text) and text.lower() not in ("true", "false", "null"):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
