"""Judge an analysed command line under the command rules and the file rules."""

from __future__ import annotations

from collections.abc import Sequence

from kdeps_test.policy.commands.analysis import WILDCARD, Analysis, Certainty, Layer, Word
from kdeps_test.policy.engine.files import FileJudge
from kdeps_test.policy.engine.matching import Meeting, candidate_rules, covers, find
from kdeps_test.policy.engine.verdicts import matched, not_covered, unopposed
from kdeps_test.policy.model import CommandPattern, Decision, Policy, Rule, Verdict


def judge_line(policy: Policy, analysis: Analysis, files: FileJudge) -> Verdict:
    """The verdict on a line. The checks stand in the order in which they decide."""
    rules = policy.commands
    if denial := _first_match("deny", rules.deny, analysis, guessing=False):
        return denial
    denied_path, uncovered_path, asking_path = _path_objections(analysis, files)
    return (
        denied_path
        or _inline_code(policy, analysis)
        or _uncovered_command(policy, analysis)
        or uncovered_path
        or _first_match("ask", rules.deny, analysis, guessing=True)
        or asking_path
        or _hidden_code(analysis)
        or _first_match("ask", rules.ask, analysis, guessing=True)
        or _allowance(policy, analysis)
    )


def shown(layer: Layer) -> str:
    return " ".join(map(_shown_word, layer))


def _shown_word(word: Word) -> str:
    if word.fixed or word.text != "*":
        return word.text
    return word.source or "…"


def _first_match(
    decision: Decision, rules: Sequence[Rule[CommandPattern]], analysis: Analysis, guessing: bool
) -> Verdict | None:
    for rule in candidate_rules(rules, analysis.commands):
        if chain := find(rule.pattern, analysis.commands, guessing):
            certain = find(rule.pattern, analysis.commands, guessing=False) if guessing else chain
            subject = " feeding ".join(map(_named, certain or chain))
            verb = "matches" if certain else "is not fully known until it runs, and may match"
            return Verdict(decision, rule.id, f"{subject} {verb} {rule}", "rule", reported=rule, matched=rule)
    return None


def _path_objections(analysis: Analysis, files: FileJudge) -> tuple[Verdict | None, Verdict | None, Verdict | None]:
    """The earliest path that is denied; failing that, the earliest that is not covered and the earliest that asks."""
    uncovered = asking = None
    for reference in dict.fromkeys(analysis.references):
        for verdict in files.reference(reference):
            if verdict.decision == "allow":
                continue
            if reference.certainty is not Certainty.UNRESOLVED:  # whose reason quotes the word already
                verdict = verdict._replace(reason=f"the command names `{reference.source}`: {verdict.reason}")
            if verdict.decision == "ask":
                asking = asking or verdict
            elif verdict.uncovered:
                uncovered = uncovered or verdict
            else:
                return verdict, None, None
    return None, uncovered, asking


def _inline_code(policy: Policy, analysis: Analysis) -> Verdict | None:
    if not (policy.deny_interpreters and analysis.inline_code):
        return None
    reason = f"`{analysis.inline_code[0].construct}` runs inline code, which commands.denyInterpreters forbids"
    return Verdict("deny", "commands.denyInterpreters", reason, "interpreters")


def _uncovered_command(policy: Policy, analysis: Analysis) -> Verdict | None:
    if not policy.restricts("commands"):
        return None
    stages = [(rule.pattern[0], False) for rule in policy.commands.allow]
    stages += [(rule.pattern[0], True) for rule in policy.commands.ask if len(rule.pattern) == 1]

    def is_covered(layer: Layer) -> bool:
        return any(covers(stage, layer, folding) for stage, folding in stages)

    for command in analysis.commands:
        if not any(map(is_covered, command.layers[: command.forms])):
            return not_covered("commands", _named(Meeting(command, command.layers[0])))
        for layer in command.layers[command.forms :]:
            if not is_covered(layer):
                return not_covered("commands", _named(Meeting(command, layer)))
    return None


def _hidden_code(analysis: Analysis) -> Verdict | None:
    if not analysis.hidden_evaluations:
        return None
    hidden = analysis.hidden_evaluations[0]
    reason = f"in `{hidden.source}` ({hidden.construct}) the shell may run a value as code: commands.hiddenCode"
    return Verdict("ask", "commands.hiddenCode", reason, "built-in")


def _allowance(policy: Policy, analysis: Analysis) -> Verdict:
    if not analysis.commands:
        return Verdict(
            "allow", "builtin.noCommand", "the line runs no command, so builtin.noCommand allows it", "built-in"
        )
    first = analysis.commands[0]
    for form in first.layers[: first.forms]:
        for rule in policy.commands.allow:
            if covers(rule.pattern[0], form, folding=False):
                return matched(rule, f"all is covered, and `{shown(form)}`")
    return unopposed("; ".join(f"`{shown(command.layers[0])}`" for command in analysis.commands))


def _named(meeting: Meeting) -> str:
    command, layer = meeting.command, meeting.layer
    if command.layers == (WILDCARD,):
        return f"what `{command.source}` may run"
    if layer is command.layers[0]:
        return f"`{shown(layer)}`"
    wrapper = f"`{shown(command.layers[0])}`"
    if layer in command.layers[: command.forms]:
        return f"{wrapper}, which is `{shown(layer)}`,"
    return f"what {wrapper} may launch" if layer == WILDCARD else f"`{shown(layer)}`, found inside {wrapper},"
