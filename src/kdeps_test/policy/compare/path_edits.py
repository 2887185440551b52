"""Openings among file and MCP rules. Both match one name, so a search settles them exactly."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any

from kdeps_test.policy.compare.edits import HOME, WORKSPACE, RuleEdit, RuleOpening, Witness, witness
from kdeps_test.policy.compare.glob_search import Inconclusive, Language, language, samples, search
from kdeps_test.policy.globs.paths import PathPattern, path_tokens
from kdeps_test.policy.globs.words import word_tokens
from kdeps_test.policy.model import Action, Rule

# The second pair shows up a rule that covers another only where home and the workspace are the first.
_PLACES = ((HOME, WORKSPACE), ("/elsewhere/h0me", "/elsewhere/w0rk"))
_BUILT_IN = ("/proc/*/*/**", "/proc/{self,thread-self}", "/dev/fd/**", "/dev/std{in,out,err}")
_MALFORMED_PATHS = ("*//*", "*/", "*/.", "*/./*", "*/..", "*/../*")
_MALFORMED_CALLS = ("/*", "*/", "*/*/*")
_MENTIONING_PROGRAMS = ("echo", "printf", "true", "test", "basename", "which")
_RUN_TIME_PATHS = ('< "$x"', 'echo "$x"')
_CALL = "example/example"


@cache
def _rule_language(rule: Rule[Any], home: str, workspace: str) -> Language:
    if not isinstance(pattern := rule.pattern, PathPattern):
        return language(rule.text if "/" in rule.text else f"{rule.text}/*", word_tokens, rule.ignores_case)
    text = pattern.text
    glob = {"root": text, "home": home + text[1:], "workspace": f"{workspace}/{text}"}[pattern.anchor]
    return language(glob, path_tokens, rule.ignores_case)


def sample_paths(rule: Rule[PathPattern]) -> list[str]:
    """A pattern for anywhere is shown in the workspace."""
    if (text := rule.pattern.text).startswith("**/"):
        return samples(language(WORKSPACE + text[2:], path_tokens, False))
    return samples(_rule_language(rule, HOME, WORKSPACE))


def written(path: str) -> str:
    """As a case would write the path."""
    if path.startswith(f"{WORKSPACE}/") and not path.startswith(f"{WORKSPACE}/~"):
        return posixpath.relpath(path, WORKSPACE)
    return "~" + path.removeprefix(HOME) if f"{path}/".startswith(f"{HOME}/") else path


def _words(*globs: str) -> list[Language]:
    return [language(glob, word_tokens, False) for glob in globs]


class _Search:
    """For the names that get through an edit."""

    def __init__(self, edit: RuleEdit, home: str = HOME, workspace: str = WORKSPACE) -> None:
        self._places = home, workspace
        is_path = edit.category == "files"
        self._wanted = _words("/*" if is_path else "?*/?*")
        if edit.rule:
            own = _rule_language(edit.rule, home, workspace)
            self._wanted.insert(0, own if edit.is_removal or edit.in_any_case else own.strictly())
        self._malformed = _words(*(_MALFORMED_PATHS if is_path else _MALFORMED_CALLS))
        built_in = (language(glob, path_tokens, True) for glob in _BUILT_IN if is_path)
        self._blockers: dict[Language, Rule[Any] | str] = dict.fromkeys(built_in, "a built-in protection")
        for texts, rule in self._near(edit.blockers):
            self._blockers.setdefault(texts, rule)
        self._in_the_way: list[Language] = []

    def _near(self, rules: Sequence[Rule[Any]]) -> Iterator[tuple[Language, Rule[Any]]]:
        own = self._wanted[0]
        return ((texts, rule) for rule in rules if own.may_meet(texts := _rule_language(rule, *self._places)))

    def names(self, permits: Sequence[Rule[Any]] | None) -> Iterator[str]:
        """One for each permit that has any. Raises `Inconclusive`."""
        unwanted = [*self._malformed, *self._blockers]
        for permitted in [[]] if permits is None else ([texts] for texts, _ in self._near(permits)):
            in_the_way: list[Language] = []
            name = search([*self._wanted, *permitted], unwanted, in_the_way)
            self._in_the_way += in_the_way
            if name is not None:
                yield name

    def closers(self, permits: Sequence[Rule[Any]] | None) -> list[str] | None:
        with suppress(Inconclusive):
            if next(self.names(permits), None) is None:
                return [str(self._blockers[texts]) for texts in self._in_the_way if texts in self._blockers]
        return None


class McpOpening(RuleOpening):
    def likely(self) -> Iterator[Witness]:
        rule = self._edit.rule
        return (witness("mcp", call) for call in (samples(_rule_language(rule, HOME, WORKSPACE)) if rule else [_CALL]))

    def closers(self) -> list[str] | None:
        calls, permits = _Search(self._edit), self._edit.permits()
        if (closers := calls.closers(None)) is not None or permits is None:
            return closers
        return None if (closers := calls.closers(permits)) is None else [*closers, "the allow list"]

    def sought(self) -> Iterator[Witness]:
        with suppress(Inconclusive):
            yield from (witness("mcp", call) for call in _Search(self._edit).names(self._edit.permits()))


class FileOpening(RuleOpening):
    """A path that is only printed meets deny and ask rules but not the allow list, so that list proves nothing."""

    def likely(self) -> Iterator[Witness]:
        rule = self._edit.rule
        paths = sample_paths(rule) if rule else [f"{WORKSPACE}/example", "/example"]
        return (witness("read", written(path)) for path in paths)

    def closers(self) -> list[str] | None:
        closers = []
        for places in _PLACES:
            if (proof := _Search(self._edit, *places).closers(None)) is None:
                return None
            closers += proof
        return closers

    def sought(self) -> Iterator[Witness]:
        permits = self._edit.permits()
        for action in self._found(permits):
            yield from (Witness(action), Witness(action._replace(kind="list")))
        if permits is not None:
            for action in chain((likely.action for likely in self.likely()), self._found(None)):
                yield from (_naming(program, action) for program in _MENTIONING_PROGRAMS)

    def beyond_proof(self) -> Iterator[Witness]:
        """A path known only at run time asks while there is any rule, and only `**/` denies one by its known end."""
        rule, rules = self._edit.rule, self._edit.looser.files
        if rule is None or not (rules.deny or rules.ask):
            yield from (witness("command", line) for line in _RUN_TIME_PATHS)
        if rule and self._edit.is_removal and rule.text.lstrip("/").startswith("**/"):
            yield from (_naming('cd "$x"; echo', likely.action) for likely in self.likely())

    def _found(self, permits: Sequence[Rule[Any]] | None) -> Iterator[Action]:
        for home, workspace in _PLACES:
            with suppress(Inconclusive):
                for path in _Search(self._edit, home, workspace).names(permits):
                    yield Action("read", written(path) if home == HOME else path, workspace, home, workspace)


def _naming(command: str, read: Action) -> Witness:
    word = f"~/{shlex.quote(read.text[2:])}" if read.text.startswith("~/") else shlex.quote(read.text)
    return Witness(read._replace(kind="command", text=f"{command} {word}"))
