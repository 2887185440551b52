"""Witnesses that people recognise: the tracked files and the everyday actions that an edited rule matches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

from kdeps_test.policy.commands.analysis import Analysis
from kdeps_test.policy.compare.edits import RuleEdit
from kdeps_test.policy.compare.everyday import HOME, WORKSPACE, everyday_actions
from kdeps_test.policy.compare.witnesses import Witness, as_absolute, as_written, witness
from kdeps_test.policy.engine import matching, mcp
from kdeps_test.policy.engine.anchors import Anchors
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.model import Action, Category, Rule
from kdeps_test.policy.platforms.filesystem import MemoryTree
from kdeps_test.policy.platforms.folding import fold

_MOST_TRACKED = 200  # files to try for one edit, since a rule such as `**/*.py` matches thousands


class RealWitnesses:
    def __init__(self, tracked_files: Iterable[str] = ()) -> None:
        """The files are named from the top of their repository."""
        self._tracked_files = tracked_files
        self._anchors = Anchors(home=[HOME], workspace=[WORKSPACE])

    def of(self, edit: RuleEdit) -> Iterator[Witness]:
        """Those that the edited rule matches, or all of its category if the edit has no one rule."""
        rule = edit.rule
        if edit.category == "files":
            return self._file_actions(rule)
        if rule is None:
            actions = self._shipped[edit.category]
        elif edit.category == "mcp":
            actions = [call for call in self._shipped["mcp"] if mcp.matches_loosely(rule.pattern, call.text)]
        else:
            actions = self._commands_matching(rule)
        return map(Witness, actions)

    def _file_actions(self, rule: Rule[Any] | None) -> Iterator[Witness]:
        tracked = islice(self._paths_matching(rule, self._tracked_paths), _MOST_TRACKED)
        reads = (witness("read", as_written(path)) for path in tracked)
        shipped = (Witness(self._shipped_by_path[path]) for path in self._paths_matching(rule, self._shipped_paths))
        return chain(reads, shipped)

    def _paths_matching(self, rule: Rule[Any] | None, folded_paths: dict[str, str]) -> Iterator[str]:
        if rule is None:
            yield from folded_paths
            return
        for clue in sorted(set(map(fold, rule.pattern.clues))):
            for path, folded in folded_paths.items():
                if clue in folded and self._anchors.first_objecting([rule], [path]):
                    yield path

    def _commands_matching(self, rule: Rule[Any]) -> list[Action]:
        program = rule.pattern[0][0].folded_literal
        actions = list(self._analyses) if program is None else self._commands_by_program.get(program, [])
        return [
            action for action in actions if matching.find(rule.pattern, self._analyses[action].commands, guessing=False)
        ]

    @cached_property
    def _shipped(self) -> dict[Category, list[Action]]:
        actions = everyday_actions()
        return {
            "files": [action for action in actions if action.kind not in ("command", "mcp")],
            "commands": [action for action in actions if action.kind == "command"],
            "mcp": [action for action in actions if action.kind == "mcp"],
        }

    @cached_property
    def _shipped_by_path(self) -> dict[str, Action]:
        return {as_absolute(action.text): action for action in self._shipped["files"]}

    @cached_property
    def _shipped_paths(self) -> dict[str, str]:
        return {path: fold(path) for path in self._shipped_by_path}

    @cached_property
    def _tracked_paths(self) -> dict[str, str]:
        """The absolute path of each tracked file, with its folded form. Those nearest the top come first."""
        files = sorted(self._tracked_files, key=lambda file: file.count("/"))
        paths = [f"{WORKSPACE}/{file}" for file in files]
        return {path: fold(path) for path in paths}

    @cached_property
    def _analyses(self) -> dict[Action, Analysis]:
        inspector = Inspector(MemoryTree())
        results = {action: inspector.analysis(action) for action in self._shipped["commands"]}
        return {action: result for action, result in results.items() if isinstance(result, Analysis)}

    @cached_property
    def _commands_by_program(self) -> dict[str, list[Action]]:
        commands = defaultdict(list)
        for action, analysis in self._analyses.items():
            for program in {layer[0].text for command in analysis.commands for layer in command.layers}:
                commands[program].append(action)
        return commands
