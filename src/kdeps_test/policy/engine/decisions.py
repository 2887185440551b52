"""The whole decision on an action: its validity, the rules of its category, then credentials."""

from __future__ import annotations

from functools import cache

from kdeps_test.policy.commands.analysis import Access, Refusal
from kdeps_test.policy.engine.anchors import Anchors
from kdeps_test.policy.engine.commands import judge_line
from kdeps_test.policy.engine.deadline import Overdue, deadline
from kdeps_test.policy.engine.files import FileJudge
from kdeps_test.policy.engine.inspector import Inspector, named_path
from kdeps_test.policy.engine.mcp import judge_call
from kdeps_test.policy.engine.validity import invalidity
from kdeps_test.policy.model import Action, Policy, Verdict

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
        """Never raises: as in CyberBoar, whatever goes wrong is a denial, here with a rule of `UNJUDGED`."""
        try:
            with deadline(seconds):
                return self._judge(action)
        except Overdue:
            return Verdict("deny", DEADLINE, f"the evaluation ran over the limit of {seconds:g} s: {DEADLINE}")
        except Exception as error:
            return Verdict("deny", INTERNAL, f"kdeps-test itself failed with {_origin(error)}: {INTERNAL}")

    def anchors(self, home: str, workspace: str) -> Anchors:
        forms = self.inspector.resolver.forms
        return Anchors(forms(home).all, forms(workspace).all)

    def _new_file_judge(self, home: str, workspace: str) -> FileJudge:
        return FileJudge(self.policy, self.inspector, self.anchors(home, workspace))

    def _judge(self, action: Action) -> Verdict:
        if fault := invalidity(action, self.inspector.resolver):
            return Verdict("deny", INVALID_ACTION, f"the action is {INVALID_ACTION}: {fault}")
        if action.kind == "mcp":
            return judge_call(self.policy, action.text)
        files = self._file_judge(action.home, action.workspace)
        if action.kind != "command":
            return files.path(named_path(action), Access.LIST if action.kind == "list" else Access.RECURSIVE)
        analysis = self.inspector.analysis(action)
        if isinstance(analysis, Refusal):
            return _refused(analysis)
        verdict = judge_line(self.policy, analysis, files)
        if verdict.decision == "deny":
            return verdict
        leak = self._leak(action.text)
        return leak if leak and leak.decision != verdict.decision else verdict

    def _leak(self, command: str) -> Verdict | None:
        decision = self.policy.secrets_action
        if decision == "off":
            return None
        credentials = self.inspector.credentials(command)
        for credential in credentials.found:
            if credential.rule not in self.policy.ignored_secrets:
                rule = f"secrets.{credential.rule}"
                return Verdict(decision, rule, f"the command holds a credential, which {rule} detects")
        return _refused(credentials.refusal) if credentials.refusal else None


def _refused(refusal: Refusal) -> Verdict:
    return Verdict("deny", refusal.rule, f"the command cannot be analysed, which is {refusal.rule}: {refusal}")


def _origin(error: Exception) -> str:
    """Not its message, which could quote a credential."""
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {frame.filename.rpartition('/')[2]}:{frame.lineno}"
