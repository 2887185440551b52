"""When a case is decided otherwise than its author thought, the rule that nearly matched and why it did not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from kdeps_test.policy.commands.analysis import Analysis, Certainty, Command
from kdeps_test.policy.engine.anchors import Anchors, FileRule
from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.engine.machine import Machine
from kdeps_test.policy.engine.matching import covers, find
from kdeps_test.policy.engine.mcp import matches_loosely
from kdeps_test.policy.engine.validity import canonical_places, named_path
from kdeps_test.policy.globs.automaton import InvalidGlob
from kdeps_test.policy.globs.paths import PathPattern
from kdeps_test.policy.model import Action, Category, Decision, Places, Policy, Stage, Verdict, is_looser
from kdeps_test.policy.platforms.drives import has_drive
from kdeps_test.policy.platforms.interface import RefusedPath
from kdeps_test.results import Note
from kdeps_test.system.deadline import check_deadline

MAX_EXAMINED_PATHS = 32


def near_misses(engine: Engine, action: Action, verdict: Verdict, expected: Decision) -> Iterator[Note]:
    """Notes on the rules that would give the expected decision if they were written a little otherwise."""
    policy = engine.policy
    if verdict.uncovered:
        yield from _restriction(policy, verdict.uncovered)
    elif is_looser(expected, verdict.decision):
        return
    if action.kind == "mcp":
        yield from _calls(policy, action.text, expected)
        return
    machine = engine.inspector.machine(action)
    places = canonical_places(action, machine)
    files = _FileMisses(policy, machine, places, expected)
    if action.kind != "command":
        with suppress(RefusedPath):
            yield from files.notes([named_path(action, places, machine)])
        return
    analysis = engine.inspector.analysis(action)
    if not isinstance(analysis, Analysis):
        return
    paths = dict.fromkeys(found.path for found in analysis.references if found.certainty is Certainty.CERTAIN)
    if verdict.uncovered != "commands":
        yield from files.notes(list(paths)[:MAX_EXAMINED_PATHS])
    if verdict.uncovered != "files":
        yield from _commands(policy, analysis.commands, expected)


def _restriction(policy: Policy, category: Category) -> Iterator[Note]:
    if policy.posture != "allow-listed":
        message = (
            f"{category}.allow is not empty, which restricts all of `{category}` although the posture is deny-listed"
        )
        yield Note(message, policy.location(category, "allow"))


class _FileMisses:
    """Looks for the file rule of the expected decision that nearly matches a path."""

    def __init__(self, policy: Policy, machine: Machine, places: Places, expected: Decision) -> None:
        self._rules = policy.files.listed_under(expected)
        self._platform = machine.platform
        self._anchors = Anchors.resolving(machine.resolver, places.home, places.workspace)
        self._expected = expected

    def notes(self, paths: Sequence[str]) -> Iterator[Note]:
        """At most one note, for the first rule that nearly matches any of the paths."""
        cleaned = map(self._platform.clean, paths)
        missed = [path for path in cleaned if not self._matches(self._rules, path)]
        for rule in self._rules:
            for path in missed:
                if why := self._miss(rule, path):
                    yield Note(f"nearest miss: {rule} {why}", rule.location)
                    return

    def _miss(self, rule: FileRule, path: str) -> str | None:
        check_deadline()
        if self._anchors.first_objecting([rule], [path]):
            shown = self._platform.display(path)
            return f"differs from {shown} in case or spelling, which only deny and ask rules ignore"
        for wider, shortfall in self._widenings(rule, path):
            with suppress(InvalidGlob):
                if self._matches([rule._replace(pattern=PathPattern(wider))], path):
                    return f"{shortfall}; `{wider}` would match"
        return None

    def _widenings(self, rule: FileRule, path: str) -> Iterator[tuple[str, str]]:
        """The pattern as its author may have meant it, and why the one that is written falls short."""
        text, shown = rule.text, self._platform.display(path)
        all_inside = "\\**" if has_drive(text) and "\\" in text else "/**"
        yield text + all_inside, f"names the folder itself, not {shown} inside it"
        if text.endswith(f"*{all_inside}"):
            yield text.removesuffix(all_inside), f"misses {shown}, as its `*` and `/**` cannot both match nothing"
        if rule.pattern.anchor != "workspace":
            return
        if self._anchors.in_workspace(path):
            yield f"**/{text}", f"covers only the top level of the workspace, not {shown}"
        else:
            yield f"**/{text}", f"is relative to the workspace, and {shown} is outside it"

    def _matches(self, rules: Sequence[FileRule], path: str) -> bool:
        if self._expected == "allow":
            return self._anchors.first_allowing(rules, path) is not None
        return self._anchors.first_objecting(rules, [path]) is not None


def _commands(policy: Policy, commands: Sequence[Command], expected: Decision) -> Iterator[Note]:
    for rule in policy.commands.listed_under(expected):
        if len(rule.pattern) == 1 and (why := _command_miss(rule.pattern[0], commands, expected)):
            yield Note(f"nearest miss: {rule} {why}", rule.location)
            return


def _command_miss(stage: Stage, commands: Sequence[Command], expected: Decision) -> str | None:
    if find((stage,), commands, guessing=False):
        if any(covers(stage, layer, expected != "allow") for command in commands for layer in command.layers):
            return None
        return "allows only a command that starts with exactly these words, with no option between them"
    if not find((stage[:1],), commands, guessing=False):
        return None
    if any((word.literal or "").startswith("~") for word in stage):
        return "has a `~`, which never matches: in a command, `~` is replaced by the home folder first"
    if expected != "allow" and len(stage) > 2 and find((stage[:2],), commands, guessing=False):
        options = sum((word.literal or "").startswith("-") for word in stage)
        clusters = ", so the rule `-r -f` does not match `-rf`" if options > 1 else ""
        return f"starts alike, but its other words must follow in order{clusters}"
    return None


def _calls(policy: Policy, call: str, expected: Decision) -> Iterator[Note]:
    if expected != "allow":
        return
    for rule in policy.mcp.allow:
        if matches_loosely(rule.pattern, call):
            yield Note(
                f"nearest miss: {rule} differs in letter case, which only deny and ask rules ignore", rule.location
            )
            return
