"""Whether a case passes. Suites, gates and all else ask `check`, so that they cannot disagree."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.frozen import frozen
from kdeps_test.policy.cases.mixing import Mistake, escaped_backslash, mixed_places, stray_windows_path
from kdeps_test.policy.engine.decisions import DEADLINE, INTERNAL, INVALID_ACTION, Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.globs.corners import second_reading
from kdeps_test.policy.loading.cases import PolicyCase, load_cases
from kdeps_test.policy.loading.settings import SuiteSettings, process_places, read_settings
from kdeps_test.policy.model import Action, Places, Verdict, is_looser
from kdeps_test.results import Status

_PIN_HELP = "to expect this denial on purpose, pin the case to {rule} under `rules:` in kdeps-test.yaml"
_ERROR_HELP = {
    INVALID_ACTION: "give the case a cwd, home and workspace that CyberBoar accepts, such as /work/repo and /home/dev",
    DEADLINE: "simplify the command, name a smaller folder, or give the suite a fixture in kdeps-test.yaml",
    INTERNAL: "this is a bug in kdeps-test; please report it with the case",
}
_OUR_FAILURES = (DEADLINE, INTERNAL)  # CyberBoar may well judge these actions, so no pin can make them pass


@frozen
class Trial:
    """A case that is ready to be judged: its places are filled in, and it has its pin and the files that it sees."""

    case: PolicyCase
    action: Action
    stated: Places  # those that the case or its suite's settings give; the rest come from the process
    pin: Node | None  # the id of the rule that must decide, in the settings
    inspector: Inspector
    at_least: bool = False  # a stricter decision passes too

    @property
    def identity(self) -> tuple[str, str] | Action:
        """What a case is known by from one revision to the next, so that renaming or moving it changes nothing."""
        return (self.action.kind, self.action.text) if self.action.kind == "mcp" else self.action

    def secrets(self) -> list[str]:
        """The credentials in its action and its name."""
        return self.inspector.texts_to_mask(self.action, self.case.name)

    def masked_name(self) -> str:
        """Its name without its credentials, for a case of the base. The run masks only those of today's cases."""
        name = self.case.name
        for secret in sorted(self.secrets(), key=len, reverse=True):
            name = name.replace(secret, "***")
        return name


@frozen
class Judgement:
    """A case's verdict and status. The texts say why it did not pass, and what to do."""

    verdict: Verdict
    status: Status = "passed"
    message: str = ""
    note: str = ""
    help: str = ""

    @property
    def passed(self) -> bool:
        return self.status == "passed"


def trials_of(cases: Iterable[PolicyCase], settings: SuiteSettings) -> list[Trial]:
    defaults = process_places()
    trials = []
    for case in cases:
        stated = case.places.over(settings.places)
        action = Action.at(stated.over(defaults), case.kind, case.text, case.shell)
        pin = settings.pins.get(case.name)
        trials.append(Trial(case, action, stated, pin, settings.inspector, settings.at_least))
    return trials


def load_trials(cases_file: Path, entry: Node | None) -> list[Trial]:
    """The trials of a cases file, given its entry in the settings."""
    cases = load_cases(cases_file).cases
    return trials_of(cases, read_settings(entry, {case.name for case in cases}))


def check(engine: Engine, trial: Trial) -> Judgement:
    """Judge a case, with an engine that has the trial's inspector."""
    expected = trial.case.expect
    verdict = engine.decide(trial.action)
    if mixed := mixed_places(trial.action):
        return Judgement(verdict, "error", mixed.message, help=mixed.help)
    mistake = _mistake(engine, trial, verdict)
    passes_as_stricter = trial.at_least and is_looser(expected, than=verdict.decision)
    if verdict.decision != expected and not passes_as_stricter:
        wanted = f"at least {expected}" if trial.at_least else expected
        message = f"expected {wanted}, got {verdict.decision}"
        if mistake:
            return Judgement(verdict, "failed", message, mistake.message, mistake.help)
        return Judgement(verdict, "failed", message, help=_ERROR_HELP.get(verdict.rule, ""))
    if mistake:
        return Judgement(verdict, "error", mistake.message, help=mistake.help)
    if verdict.origin == "error" and (verdict.rule in _OUR_FAILURES or not _is_pinned_to(trial, verdict)):
        message = f"denied as {verdict.rule}, so none of the policy's rules was tested"
        return Judgement(verdict, "error", message, help=_error_help(verdict.rule))
    if trial.pin and not _is_pinned_to(trial, verdict) and not passes_as_stricter:
        message = f"expected {expected} by {trial.pin.text}, got {verdict.decision} by another rule"
        return Judgement(verdict, "failed", message)
    return Judgement(verdict)


def _is_pinned_to(trial: Trial, verdict: Verdict) -> bool:
    return trial.pin is not None and trial.pin.text == verdict.rule


def _error_help(rule: str) -> str:
    if rule in _OUR_FAILURES:
        return _ERROR_HELP[rule]
    return f"{_ERROR_HELP.get(rule, 'correct the action')}; {_PIN_HELP.format(rule=rule)}"


def _mistake(engine: Engine, trial: Trial, verdict: Verdict) -> Mistake | None:
    """Find what keeps the verdict from answering the question that the case's author asked."""
    if verdict.origin == "error" or trial.action.kind == "mcp":
        return None
    escaped = escaped_backslash(trial.action)
    if escaped and not _is_pinned_to(trial, verdict):
        return escaped
    # A command may hand a Windows path to another machine, so a pin can say that the command is meant as it is.
    is_meant = trial.action.kind == "command" and _is_pinned_to(trial, verdict)
    stray = None if is_meant else stray_windows_path(trial.action, verdict, engine.inspector)
    if not is_meant and trial.action.kind == "command":
        stray = stray or _deep_backquotes(trial.action.text)
    return stray or _forgotten_place(engine, trial, verdict) or _doubtful_pattern(engine, trial, verdict)


def _deep_backquotes(command: str) -> Mistake | None:
    """Find a third level of backquotes, which Bash runs and CyberBoar's parser library may take for text."""
    levels = {len(backslashes) for backslashes in re.findall(r"(?<!\\)(\\*+)`", command)}
    if not levels >= {0, 1, 3}:  # the number of backslashes before a backquote of each level
        return None
    message = "CyberBoar may read a third level of backquotes otherwise than kdeps-test"
    return Mistake(message, "write `$(...)` for the inner ones, or pin the case to its rule")


def _forgotten_place(engine: Engine, trial: Trial, verdict: Verdict) -> Mistake | None:
    """Find a case that states one of cwd and workspace, and is decided otherwise when the other is the same.

    The one that is left out is wherever the tests are started, so a relative path and a relative pattern miss
    each other.
    """
    stated = trial.stated
    if bool(stated.cwd) == bool(stated.workspace) or trial.action.cwd == trial.action.workspace:
        return None
    given, missing = ("cwd", "workspace") if stated.cwd else ("workspace", "cwd")
    place = stated.cwd or stated.workspace
    other = engine.decide(trial.action._replace(cwd=place, workspace=place))
    if other.decision == verdict.decision or other.rule == INVALID_ACTION:
        return None
    message = f"{given} is set but {missing} is not, and with the same {missing} the decision is {other.decision}"
    return Mistake(
        message, (f"add `{missing}:` beside `{given}:`; its default is the folder where the tests are started")
    )


def _doubtful_pattern(engine: Engine, trial: Trial, verdict: Verdict) -> Mistake | None:
    """Find a decision that depends on a pattern which CyberBoar may match otherwise than we do."""
    other = engine.with_second_readings
    if other is None or other.decide(trial.action).decision == verdict.decision:
        return None
    doubtful = [str(rule) for rule in engine.policy.files.all() if second_reading(rule.pattern.text) is not None]
    message = f"CyberBoar may match {' or '.join(doubtful)} otherwise than kdeps-test, and the decision depends on it"
    return Mistake(message, "add `/` to a negated class, as in `[!a/]`, or write each alternative as its own pattern")
