"""Judge a path: one that an action names, or one that a command line refers to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache

from kdeps_test.policy.commands.analysis import Access, Certainty, Reference
from kdeps_test.policy.engine.anchors import Anchors, FileRule
from kdeps_test.policy.engine.machine import Machine
from kdeps_test.policy.engine.paths import Forms
from kdeps_test.policy.engine.protections import protection, protection_of_pieces
from kdeps_test.policy.engine.scans import INCOMPLETE, Scan
from kdeps_test.policy.engine.verdicts import error_denial, matched, not_covered, refused_path, unopposed
from kdeps_test.policy.model import Policy, Verdict
from kdeps_test.policy.platforms.filesystem import is_folder
from kdeps_test.policy.platforms.posix import clean
from kdeps_test.system.deadline import check_deadline

UNRESOLVABLE = "error.unresolvablePath"


class _Weight(IntEnum):
    """What a scan can find in a folder. The weightiest find is the one that is reported."""

    ASK_RULE = 0
    UNCOVERED = 1
    DENY_RULE = 2
    PROTECTED = 3
    INCOMPLETE = 4


class FileJudge:
    """Judges paths under one policy, for one home folder and workspace."""

    def __init__(self, policy: Policy, machine: Machine, anchors: Anchors) -> None:
        self._containing = policy.containing
        self._rules = policy.files
        self._restricted = policy.restricts("files")
        self._machine = machine
        self._display = machine.platform.display
        self._anchors = anchors
        self._find_in_folder = cache(self._judge_folder)

    def path(self, path: str, access: Access) -> Verdict:
        """The verdict on a canonical path that is not yet cleaned."""
        check_deadline()
        forms = self._machine.resolver.forms(path)
        descends = access is Access.RECURSIVE
        denial = self._built_in_denial(forms, descends) or self._objection(self._rules.deny, forms.all)
        if denial:
            return denial
        find = self._weightiest_find(forms) if descends else None
        if find and _weight(find) > _Weight.ASK_RULE:
            return find
        question = self._objection(self._rules.ask, forms.all) or find
        if question:
            return question
        if not self._restricted or access is Access.MENTION:
            return unopposed(self._display(forms.cleaned))
        return self._allow_match(forms.all)

    def reference(self, reference: Reference) -> Iterator[Verdict]:
        """A verdict for each reading of a command's reference."""
        if reference.refusal:
            yield refused_path(reference.refusal)
        elif reference.certainty is Certainty.CERTAIN:
            for path in reference.paths:
                yield self.path(self._machine.work_tree(path) if reference.repository else path, reference.access)
        elif reference.certainty is not Certainty.DEVICE:
            yield self._judge_uncertain(reference)

    def _judge_uncertain(self, reference: Reference) -> Verdict:
        word = f"`{reference.source}`"
        if denial := protection_of_pieces(word, reference.shape):
            return denial
        for tail in _known_tails(reference):
            if rule := self._anchors.first_denying_tail(self._rules.deny, tail):
                return matched(rule, f"{self._display(tail)}, in whatever folder,")
        subject = f"the path {word}, known only at run time,"
        if self._restricted and reference.access is not Access.MENTION:
            return not_covered("files", subject)
        objecting = self._rules.deny or self._rules.ask
        if not objecting:
            return unopposed(word)
        first = objecting[0]
        reason = f"{subject} could be one that a rule names; it is reported as {first.id}, whatever that pattern is"
        return Verdict("ask", first.id, reason, "rule", reported=first)

    def _built_in_denial(self, forms: Forms, descends: bool) -> Verdict | None:
        if denial := protection(forms.cleaned, [forms.cleaned]):
            return denial
        if forms.error:
            reason = f"{self._display(forms.cleaned)} cannot be resolved ({forms.error}), which is {UNRESOLVABLE}"
            return error_denial(UNRESOLVABLE, reason)
        return protection(forms.cleaned, forms.midway + forms.all[1:], forms.all if descends else ())

    def _objection(self, rules: Sequence[FileRule], forms: Sequence[str]) -> Verdict | None:
        """The verdict of the first of these deny or ask rules to match any form."""
        match = self._anchors.first_objecting(rules, forms)
        return matched(match.rule, self._subject(forms, match.form)) if match else None

    def _allow_match(self, forms: Sequence[str]) -> Verdict:
        """The verdict of the allow list. Every form needs a rule, and that of the last is reported."""
        for form in forms:
            rule = self._anchors.first_allowing(self._rules.allow, form)
            if not rule:
                return not_covered("files", self._subject(forms, form))
            verdict = matched(rule, self._subject(forms, form))
        return verdict

    def _weightiest_find(self, forms: Forms) -> Verdict | None:
        """What counts most against the contents of the forms that are folders."""
        finds = [self._find_in_folder(form) for form in forms.all if is_folder(self._machine.filesystem, form)]
        return max(filter(None, finds), key=_weight, default=None)

    def _judge_folder(self, folder: str) -> Verdict | None:
        """The weightiest find among all that a folder holds; of equals, the earliest."""
        has_rules = self._rules.deny or self._rules.ask or self._restricted
        if self._containing == "ignore" or not has_rules:
            return self._machine.scan(folder, every_route=False).obstacle
        scan = self._machine.scan(folder, every_route=True)
        if scan.obstacle and self._containing == "ask":
            return scan.obstacle
        find = max(self._finds(scan), key=_weight, default=None)
        if scan.obstacle and not (find and _weight(find) is _Weight.DENY_RULE):
            return scan.obstacle
        if not find:
            return None
        decision = "ask" if self._containing == "ask" else find.decision
        return find._replace(decision=decision, reason=f"in the folder {self._display(folder)}, {find.reason}")

    def _finds(self, scan: Scan) -> Iterator[Verdict]:
        """The objections to the entries, up to the first by a deny rule, which no later one can outweigh."""
        for forms in scan.entries:
            check_deadline()
            if denial := self._objection(self._rules.deny, forms):
                yield denial
                return
            if question := self._objection(self._rules.ask, forms):
                yield question
            elif self._restricted:
                verdict = self._allow_match(forms)
                if verdict.uncovered:
                    yield verdict

    def _subject(self, forms: Sequence[str], form: str) -> str:
        """How a reason names one form of a path."""
        if form == forms[0]:
            return self._display(form)
        return f"{self._display(forms[0])} resolves to {self._display(form)}, which"


def _weight(find: Verdict) -> _Weight:
    if find.matched:
        return _Weight.DENY_RULE if find.matched.decision == "deny" else _Weight.ASK_RULE
    if find.uncovered:
        return _Weight.UNCOVERED
    return _Weight.INCOMPLETE if find.rule == INCOMPLETE else _Weight.PROTECTED


def _known_tails(reference: Reference) -> Iterator[str]:
    """For each reading of a path in an unknown folder, the names that it surely ends in."""
    if reference.certainty is not Certainty.TAIL:
        return
    for path in reference.paths:
        names = [name for name in clean(path).split("/") if name not in ("", ".", "..")]
        if names:
            yield "/".join(names)
