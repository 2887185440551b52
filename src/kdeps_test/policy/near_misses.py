"""When a case is decided otherwise than its author thought, the rule that nearly matched and why it did not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from kdeps_test.policy.commands.analysis import Analysis, Certainty, Command
from kdeps_test.policy.engine.anchors import Anchors, FileRule
from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.engine.inspector import named_path
from kdeps_test.policy.engine.matching import covers, find
from kdeps_test.policy.folding import fold
from kdeps_test.policy.globs.automaton import InvalidGlob
from kdeps_test.policy.globs.paths import PathPattern
from kdeps_test.policy.globs.words import WordPattern
from kdeps_test.policy.model import DECISIONS, Action, Category, Decision, Policy, Stage, Verdict
from kdeps_test.results import Note

MAX_EXAMINED_PATHS = 32


def near_misses(engine: Engine, action: Action, verdict: Verdict, expected: Decision) -> Iterator[Note]:
    policy = engine.policy
    if verdict.uncovered:
        yield from _restriction(policy, verdict.uncovered)
    elif DECISIONS.index(expected) < DECISIONS.index(verdict.decision):
        return
    analysis = engine.inspector.analysis(action) if action.kind == "command" else None
    if action.kind == "mcp":
        yield from _calls(policy, action.text, expected)
    elif analysis is None:
        yield from _paths(engine, action, [named_path(action)], expected)
    elif isinstance(analysis, Analysis):
        paths = dict.fromkeys(found.path for found in analysis.references if found.certainty is Certainty.CERTAIN)
        if verdict.uncovered != "commands":
            yield from _paths(engine, action, list(paths)[:MAX_EXAMINED_PATHS], expected)
        if verdict.uncovered != "files":
            yield from _commands(policy, analysis.commands, expected)


def _restriction(policy: Policy, category: Category) -> Iterator[Note]:
    if policy.posture != "allow-listed":
        message = (
            f"{category}.allow is not empty, which restricts all of `{category}` although the posture is deny-listed"
        )
        yield Note(message, policy.location(category, "allow"))


def _paths(engine: Engine, action: Action, paths: Sequence[str], expected: Decision) -> Iterator[Note]:
    anchors = engine.anchors(action.home, action.workspace)
    cleaned = [engine.inspector.resolver.forms(path).cleaned for path in paths]
    rules = engine.policy.files[DECISIONS.index(expected)]
    missed = [path for path in cleaned if not _matches(anchors, rules, path, expected)]
    for rule in rules:
        for path in missed:
            if why := _path_miss(anchors, rule, path, expected):
                yield Note(f"nearest miss: {rule} {why}", rule.location)
                return


def _path_miss(anchors: Anchors, rule: FileRule, path: str, expected: Decision) -> str | None:
    if anchors.first_objecting([rule], [path]):
        return f"differs from {path} in case or spelling, which only deny and ask rules ignore"
    for wider, shortfall in _widenings(rule.pattern, path, anchors):
        with suppress(InvalidGlob):
            if _matches(anchors, [rule._replace(pattern=PathPattern(wider))], path, expected):
                return f"{shortfall}; `{wider}` would match"
    return None


def _widenings(pattern: PathPattern, path: str, anchors: Anchors) -> Iterator[tuple[str, str]]:
    """The pattern as its author may have meant it, and why the one that is written falls short."""
    yield f"{pattern.text}/**", f"names the folder itself, not {path} inside it"
    if pattern.text.endswith("*/**"):
        yield pattern.text.removesuffix("/**"), f"misses {path}, as its `*` and `/**` cannot both match nothing"
    if pattern.anchor == "workspace" and anchors.in_workspace(path):
        yield f"**/{pattern.text}", f"covers only the top level of the workspace, not {path}"
    elif pattern.anchor == "workspace":
        yield f"**/{pattern.text}", f"is relative to the workspace, and {path} is outside it"


def _matches(anchors: Anchors, rules: Sequence[FileRule], path: str, decision: Decision) -> bool:
    return bool(anchors.first_allowing(rules, path) if decision == "allow" else anchors.first_objecting(rules, [path]))


def _commands(policy: Policy, commands: Sequence[Command], expected: Decision) -> Iterator[Note]:
    for rule in policy.commands[DECISIONS.index(expected)]:
        if len(rule.pattern) == 1 and (why := _command_miss(rule.pattern[0], commands, expected)):
            yield Note(f"nearest miss: {rule} {why}", rule.location)
            return


def _command_miss(stage: Stage, commands: Sequence[Command], expected: Decision) -> str | None:
    if find((stage,), commands, guessing=False):
        if any(covers(stage, layer, expected != "allow") for command in commands for layer in command.layers):
            return None
        return "covers a command only when its words come first, exactly so, with no option among them"
    if not find((stage[:1],), commands, guessing=False):
        return None
    if any((word.literal or "").startswith("~") for word in stage):
        return "has a literal `~`, but that of a command is expanded before it is matched"
    if expected != "allow" and len(stage) > 2 and find((stage[:2],), commands, guessing=False):
        options = sum((word.literal or "").startswith("-") for word in stage)
        clusters = ", and `-rf` serves only one of `-r -f`" if options > 1 else ""
        return f"starts alike, but its other words must follow in order{clusters}"
    return None


def _calls(policy: Policy, call: str, expected: Decision) -> Iterator[Note]:
    names = call.split("/")
    for rule in policy.mcp.allow if expected == "allow" else ():
        if all(map(WordPattern.matches_loosely, rule.pattern, names, map(fold, names))):
            yield Note(f"nearest miss: {rule} differs in case, which only deny and ask rules ignore", rule.location)
            return
