"""Judge a path: one that an action names, or one that a command line refers to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from kdeps_test.policy.commands.analysis import Access, Certainty, Reference
from kdeps_test.policy.engine.anchors import Anchors
from kdeps_test.policy.engine.defaults import not_covered, unopposed
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.engine.paths import Forms, clean
from kdeps_test.policy.engine.protections import protection, protection_of_pieces
from kdeps_test.policy.engine.scans import INCOMPLETE
from kdeps_test.policy.filesystem import is_folder
from kdeps_test.policy.model import Decision, Policy, Verdict

# What a scan can find in a folder, from the least weighty.
_FINDINGS = ("files.ask", "posture.allow-listed", "files.deny", "builtin.", INCOMPLETE)


class FileJudge:
    def __init__(self, policy: Policy, inspector: Inspector, anchors: Anchors) -> None:
        self._policy = policy
        self._rules = policy.files
        self._restricted = policy.restricts("files")
        self._inspector = inspector
        self._anchors = anchors
        self._folder = cache(self._judge_folder)

    def path(self, path: str, access: Access) -> Verdict:
        """The path is absolute, and not cleaned."""
        forms = self._inspector.resolver.forms(path)
        descends = access is Access.RECURSIVE
        if denial := _built_in_denial(forms, descends) or self._objection("deny", forms.all):
            return denial
        finding = self._contents(forms) if descends else None
        if finding and _weight(finding) > 0:
            return finding
        if question := self._objection("ask", forms.all) or finding:
            return question
        if not self._restricted or access is Access.MENTION:
            return unopposed(forms.cleaned)
        return self._coverage(forms.all)

    def reference(self, reference: Reference) -> Iterator[Verdict]:
        """A verdict for each reading of it."""
        if reference.certainty is not Certainty.CERTAIN:
            yield self._uncertain(reference)
            return
        for path in (reference.path, *reference.alternatives):
            yield self.path(self._inspector.work_tree(path) if reference.repository else path, reference.access)

    def _uncertain(self, reference: Reference) -> Verdict:
        word = f"`{reference.source}`"
        if denial := protection_of_pieces(word, reference.shape):
            return denial
        tail = _known_tail(reference)
        if tail and (rule := self._anchors.first_denying_tail(self._rules.deny, tail)):
            return Verdict("deny", rule.id, f"{tail}, in whatever folder, matches {rule}", rule)
        subject = f"the path {word}, known only at run time,"
        if self._restricted and reference.access is not Access.MENTION:
            return not_covered("files", subject)
        for rule in self._rules.deny or self._rules.ask:
            reason = f"{subject} could be one that a rule names; it is reported as {rule.id}, whatever that pattern is"
            return Verdict("ask", rule.id, reason)
        return unopposed(word)

    def _objection(self, decision: Decision, forms: Sequence[str]) -> Verdict | None:
        rules = self._rules.deny if decision == "deny" else self._rules.ask
        if not (found := self._anchors.first_objecting(rules, forms)):
            return None
        rule, form = found
        return Verdict(decision, rule.id, f"{_named(forms, form)} matches {rule}", rule)

    def _coverage(self, forms: Sequence[str]) -> Verdict:
        """Every form needs an allow rule, and that of the last is reported."""
        for form in forms:
            if not (rule := self._anchors.first_allowing(self._rules.allow, form)):
                return not_covered("files", _named(forms, form))
            verdict = Verdict("allow", rule.id, f"{_named(forms, form)} matches {rule}", rule)
        return verdict

    def _contents(self, forms: Forms) -> Verdict | None:
        folders = (form for form in forms.all if is_folder(self._inspector.filesystem, form))
        return max(filter(None, map(self._folder, folders)), key=_weight, default=None)

    def _judge_folder(self, folder: str) -> Verdict | None:
        """The weightiest finding among all that it holds; of equals, the earliest."""
        containing = self._policy.containing
        if containing == "ignore" or not (self._rules.deny or self._rules.ask or self._restricted):
            return self._inspector.scan(folder, False).obstacle
        scan = self._inspector.scan(folder, True)
        if scan.obstacle and containing == "ask":
            return scan.obstacle
        findings = []
        for finding in filter(None, map(self._entry, scan.entries)):
            findings.append(finding)
            if finding.rule.startswith("files.deny"):
                break
        else:
            if scan.obstacle:
                return scan.obstacle
        if not (weightiest := max(findings, key=_weight, default=None)):
            return None
        decision = "ask" if containing == "ask" else weightiest.decision
        return weightiest._replace(decision=decision, reason=f"in the folder {folder}, {weightiest.reason}")

    def _entry(self, forms: Sequence[str]) -> Verdict | None:
        if objection := self._objection("deny", forms) or self._objection("ask", forms):
            return objection
        if self._restricted and (coverage := self._coverage(forms)).uncovered:
            return coverage
        return None


def _built_in_denial(forms: Forms, descends: bool) -> Verdict | None:
    if denial := protection(forms.cleaned, forms.all[:1]):
        return denial
    if forms.error:
        reason = f"{forms.cleaned} cannot be resolved ({forms.error}), which is error.unresolvablePath"
        return Verdict("deny", "error.unresolvablePath", reason)
    return protection(forms.cleaned, forms.midway + forms.all[1:], forms.all if descends else ())


def _weight(finding: Verdict) -> int:
    return next(weight for weight, prefix in enumerate(_FINDINGS) if finding.rule.startswith(prefix))


def _known_tail(reference: Reference) -> str:
    if reference.certainty is not Certainty.TAIL:
        return ""
    return "/".join(name for name in clean(reference.path).split("/") if name not in ("", ".", ".."))


def _named(forms: Sequence[str], form: str) -> str:
    return form if form == forms[0] else f"{forms[0]} resolves to {form}, which"
