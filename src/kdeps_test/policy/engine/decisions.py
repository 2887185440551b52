"""The whole decision on an action: its validity, the rules of its category, then credentials."""

from __future__ import annotations

import os
from functools import cache, cached_property

from kdeps_test.policy.commands.analysis import Access, Refusal
from kdeps_test.policy.engine import validity
from kdeps_test.policy.engine.anchors import Anchors
from kdeps_test.policy.engine.commands import judge_line
from kdeps_test.policy.engine.files import FileJudge
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.engine.machine import Machine
from kdeps_test.policy.engine.mcp import judge_call
from kdeps_test.policy.engine.verdicts import error_denial, refused_path
from kdeps_test.policy.globs.corners import second_reading
from kdeps_test.policy.globs.paths import PathPattern
from kdeps_test.policy.model import Action, Policy, Rule, Rules, Verdict
from kdeps_test.policy.platforms.interface import RefusedPath
from kdeps_test.system.deadline import Overdue, deadline

CASE_SECONDS = 5
EXPLAIN_SECONDS = 30

INVALID_ACTION = "error.invalidAction"
DEADLINE = "error.deadline"
INTERNAL = "error.internal"
UNJUDGED = (INVALID_ACTION, DEADLINE, INTERNAL)  # denials that say nothing about the policy


class Engine:
    def __init__(self, policy: Policy, inspector: Inspector) -> None:
        self.policy = policy
        self.inspector = inspector
        self._file_judge = cache(self._new_file_judge)

    def decide(self, action: Action, seconds: float = CASE_SECONDS) -> Verdict:
        """The verdict on an action. As in CyberBoar, whatever goes wrong is a denial, by a rule of `UNJUDGED`."""
        try:
            with deadline(seconds):
                return self._judge(action)
        except validity.InvalidAction as fault:
            return invalid_action(str(fault))
        except RefusedPath as refusal:
            return refused_path(refusal)
        except Overdue:
            return error_denial(DEADLINE, f"the evaluation ran over the limit of {seconds:g} s: {DEADLINE}")
        except Exception as error:
            return error_denial(INTERNAL, f"kdeps-test itself failed with {_origin(error)}: {INTERNAL}")

    @cached_property
    def with_second_readings(self) -> Engine | None:
        """An engine that takes each doubtful file pattern the other way, if the policy has one."""
        rules = self.policy.files
        if all(second_reading(rule.pattern.text) is None for rule in rules.all()):
            return None
        files = Rules(allow=_reread(rules.allow), ask=_reread(rules.ask), deny=_reread(rules.deny))
        return Engine(self.policy._replace(files=files), self.inspector)

    def _new_file_judge(self, machine: Machine, home: str, workspace: str) -> FileJudge:
        return FileJudge(self.policy, machine, Anchors.resolving(machine.resolver, home, workspace))

    def _judge(self, action: Action) -> Verdict:
        """The steps stand in the order in which their faults are reported."""
        validity.check_text(action)
        if action.kind == "mcp":
            return judge_call(self.policy, action.text)
        machine = self.inspector.machine(action)
        places = validity.canonical_places(action, machine)
        path = "" if action.kind == "command" else validity.named_path(action, places, machine)
        validity.check_workspace(places, machine)
        files = self._file_judge(machine, places.home, places.workspace)
        if action.kind == "command":
            return self._judge_command(action, files)
        verdict = files.path(path, Access.LIST if action.kind == "list" else Access.RECURSIVE)
        return _with_path_as_given(verdict, action)

    def _judge_command(self, action: Action, files: FileJudge) -> Verdict:
        analysis = self.inspector.analysis(action)
        if isinstance(analysis, Refusal):
            return _refused_command(analysis)
        verdict = judge_line(self.policy, analysis, files)
        if verdict.decision == "deny":
            return verdict
        leak = self._leak(action)
        return leak if leak and leak.decision != verdict.decision else verdict

    def _leak(self, action: Action) -> Verdict | None:
        decision = self.policy.secrets_action
        if decision == "off":
            return None
        credentials = self.inspector.credentials(action)
        for credential in credentials.found:
            if credential.rule not in self.policy.ignored_secrets:
                rule = f"secrets.{credential.rule}"
                return Verdict(decision, rule, f"the command holds a credential, which {rule} detects", "secrets")
        return _refused_command(credentials.refusal) if credentials.refusal else None


def _reread(rules: tuple[Rule[PathPattern], ...]) -> tuple[Rule[PathPattern], ...]:
    """The rules, with one for each pattern of a second reading."""
    reread = []
    for rule in rules:
        patterns = second_reading(rule.pattern.text) or (rule.pattern,)
        reread += [rule._replace(id=f"{rule.id}/{index}", pattern=pattern) for index, pattern in enumerate(patterns)]
    return tuple(reread)


def invalid_action(fault: str) -> Verdict:
    return error_denial(INVALID_ACTION, f"the action is {INVALID_ACTION}: {fault}")


def _refused_command(refusal: Refusal) -> Verdict:
    return error_denial(refusal.rule, f"the command cannot be analysed, which is {refusal.rule}: {refusal}")


def _with_path_as_given(verdict: Verdict, action: Action) -> Verdict:
    """Windows drops parts of a name, so a reason that does not show the path as it was given starts with it."""
    given = action.text.replace("/", "\\")
    if action.platform != "windows" or given in verdict.reason:
        return verdict
    return verdict._replace(reason=f"the action names `{given}`: {verdict.reason}")


def _origin(error: Exception) -> str:
    """The type and place of an error. Its message is left out, since that could quote a credential."""
    from traceback import extract_tb  # noqa: PLC0415 - only a crash of ours needs it

    frame = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {os.path.basename(frame.filename)}:{frame.lineno}"
