"""Find the few rules that can match a text, so that the work for one edit does not grow with the size of the policy.

Each rule is filed under a clue: a piece of plain text that all its matches hold. Of a rule's possible clues, the
index takes the one that the fewest rules share.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

from kdeps_test.policy.bash.patterns import read_pattern
from kdeps_test.policy.commands.analysis import Analysis, Refusal
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.globs.paths import PathPattern
from kdeps_test.policy.model import CATEGORIES, DECISIONS, Action, Category, Policy, Rule, Rules
from kdeps_test.policy.platforms.folding import fold

Clue = tuple[str, ...]  # every match holds at least one of these texts, in lower case

_NOT_PLAIN = re.compile(r"\[[!^]?(?:\\.|[^\\\]])*\]|\\.|[/*?]", re.DOTALL)
_BRACES = re.compile(r"\{.*\}", re.DOTALL)
_OPTION_CLUSTER = re.compile(r"-[A-Za-z]+")
_NO_CLUE: Clue = ("",)
_MOST_USED_PATTERNS = 200  # a file pattern that has matched a few paths holds some 50 kB


class RuleIndex:
    """Rules of one category. The index is built when it is first used."""

    def __init__(self, rules: Sequence[Rule[Any]]) -> None:
        self.rules = rules

    def near(self, text: str) -> list[Rule[Any]]:
        """The rules that may match a path, a call or the words of a command, in their own order."""
        return self._by_pattern.rules_for(text)

    def about_programs(self, names: str) -> list[Rule[Any]]:
        """The command rules that may match these programs, whatever their arguments are."""
        return self._by_program.rules_for(names)

    @cached_property
    def _by_pattern(self) -> _ClueTable:
        return _ClueTable(self.rules, _pattern_clues)

    @cached_property
    def _by_program(self) -> _ClueTable:
        return _ClueTable(self.rules, _program_clues)


class _ClueTable:
    def __init__(self, rules: Sequence[Rule[Any]], clues_of: Callable[[Rule[Any]], list[Clue]]) -> None:
        self._rules = rules
        choices = [clues_of(rule) or [_NO_CLUE] for rule in rules]
        uses = Counter(text for clues in choices for clue in clues for text in clue)

        def commonness(clue: Clue) -> tuple[bool, int, int]:
            shortest = min(map(len, clue))
            return shortest == 0, max(uses[text] for text in clue), -shortest

        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, clues in enumerate(choices):
            for text in min(clues, key=commonness):
                self._positions[text].append(position)
        self._lengths = {len(text) for text in self._positions}

    def rules_for(self, text: str) -> list[Rule[Any]]:
        positions: set[int] = set()
        for form in {text.lower(), fold(text)}:
            for length in self._lengths:
                for start in range(len(form) - length + 1):
                    positions.update(self._positions.get(form[start : start + length], ()))
        return [self._rules[position] for position in sorted(positions)]


def _pattern_clues(rule: Rule[Any]) -> list[Clue]:
    if rule.category == "mcp":
        return _plain_runs(rule.text)
    if rule.category == "commands":
        words = [word for stage in stages_of(rule.text) for word in stage]
        # `-rf` also matches `-fr`, and so does a quoted `"-rf"`, whose dash is escaped.
        words = [word for word in words if not _OPTION_CLUSTER.fullmatch(word.replace("\\", ""))]
        return [clue for word in words for clue in _plain_runs(word)]
    if not rule.text.isascii():
        return []
    pattern = rule.pattern
    glob = pattern.text.removeprefix("~")
    outside_braces = _BRACES.sub("/", _NOT_PLAIN.sub("/", glob))
    return [*_plain_runs(outside_braces), tuple(text.lower() for text in pattern.clues)]


def _program_clues(rule: Rule[Any]) -> list[Clue]:
    return _plain_runs(stages_of(rule.text)[0][0])


def _plain_runs(glob: str) -> list[Clue]:
    """The texts between wildcards and slashes. Outside ASCII there are none, since folding may join or drop letters."""
    if not glob.isascii():
        return []
    return [(run.lower(),) for run in _NOT_PLAIN.split(glob) if run]


@lru_cache(maxsize=10_000)
def stages_of(pattern: str) -> Sequence[Sequence[str]]:
    """The stages of a command pattern, each with a glob for each of its words."""
    return read_pattern(pattern)


class PolicyIndex:
    """Cuts a policy down to the rules that bear on one action. The machine must have no links and no folders."""

    def __init__(self, policy: Policy, inspector: Inspector) -> None:
        self._policy = policy
        self._inspector = inspector
        self._indexes = {category: RuleIndex(policy.category(category).all()) for category in CATEGORIES}
        self._used_patterns: set[PathPattern] = set()

    def policy_for(self, action: Action) -> Policy:
        """A policy that gives the action the verdict that the whole one gives."""
        if action.platform != "posix":
            return self._policy
        if action.kind == "mcp":
            return self._policy._replace(mcp=self._rules_near("mcp", action.text))
        places = "/".join(action.places.by_name().values())
        if action.kind != "command":
            return self._policy._replace(files=self._rules_near("files", f"{places}/{action.text}"))
        analysis = self._inspector.analysis(action)
        if isinstance(analysis, Refusal):
            return self._policy
        paths = [path for reference in analysis.references for path in reference.paths]
        files = self._rules_near("files", "/".join([places, *paths]))
        return self._policy._replace(files=files, commands=self._command_rules(analysis))

    def _command_rules(self, analysis: Analysis) -> Rules[Any]:
        layers = [layer for command in analysis.commands for layer in command.layers]
        words = [word for layer in layers for word in layer]
        if all(word.fixed for word in words):
            return self._rules_near("commands", " ".join(word.text for word in words))
        programs = [layer[0] for layer in layers]
        if not all(program.fixed for program in programs):
            return self._policy.commands
        names = " ".join(program.text for program in programs)
        return self._as_lists("commands", self._indexes["commands"].about_programs(names))

    def _rules_near(self, category: Category, text: str) -> Rules[Any]:
        rules = self._indexes[category].near(text)
        if category == "files":
            self._limit_memory(rules)
        return self._as_lists(category, rules)

    def _limit_memory(self, about_to_match: list[Rule[PathPattern]]) -> None:
        needed = {rule.pattern for rule in about_to_match}
        if len(self._used_patterns) > _MOST_USED_PATTERNS:
            for pattern in self._used_patterns - needed:
                pattern.forget()
            self._used_patterns.clear()
        self._used_patterns |= needed

    def _as_lists(self, category: Category, chosen: list[Rule[Any]]) -> Rules[Any]:
        """Each list keeps its first rule too, since a list that is not empty has effects of its own."""
        lists = {}
        for decision in DECISIONS:
            first = self._policy.category(category).listed_under(decision)[:1]
            others = [rule for rule in chosen if rule.decision == decision and rule is not first[0]]
            lists[str(decision)] = (*first, *others)
        return Rules(**lists)
