"""Openings among file and MCP rules. Both match one name, so a search settles them exactly."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from kdeps_test.policy.gates.languages import Inconclusive, Language, language, samples, search
from kdeps_test.policy.gates.openings import HOME, WORKSPACE, RuleEdit, Witness, folds, witness
from kdeps_test.policy.globs.paths import PathPattern, path_tokens
from kdeps_test.policy.globs.words import word_tokens
from kdeps_test.policy.model import Action, Rule

# The second pair shows up a rule that covers another only where home and the workspace are the first.
_PLACES = ((HOME, WORKSPACE), ("/elsewhere/h0me", "/elsewhere/w0rk"))
_BUILT_IN = ("/proc/*/*/**", "/proc/{self,thread-self}", "/dev/fd/**", "/dev/std{in,out,err}")
_MALFORMED_PATHS = ("*//*", "*/", "*/.", "*/./*", "*/..", "*/../*")
_MALFORMED_CALLS = ("/*", "*/", "*/*/*")
_MENTIONING_PROGRAMS = ("echo", "printf", "true", "test", "basename", "which")


def path_language(rule: Rule[PathPattern], home: str = HOME, workspace: str = WORKSPACE) -> Language:
    text = rule.pattern.text
    glob = {"root": text, "home": home + text[1:], "workspace": f"{workspace}/{text}"}[rule.pattern.anchor]
    return language(glob, path_tokens, folds(rule))


def sample_paths(rule: Rule[PathPattern]) -> list[str]:
    """A pattern for anywhere is shown in the workspace."""
    if (text := rule.pattern.text).startswith("**/"):
        return samples(language(WORKSPACE + text[2:], path_tokens, False))
    return samples(path_language(rule))


def written(path: str) -> str:
    """As a case would write the path."""
    if path.startswith(f"{WORKSPACE}/") and not path.startswith(f"{WORKSPACE}/~"):
        return posixpath.relpath(path, WORKSPACE)
    return "~" + path.removeprefix(HOME) if f"{path}/".startswith(f"{HOME}/") else path


def _words(*globs: str) -> list[Language]:
    return [language(glob, word_tokens, False) for glob in globs]


class _Search:
    """For the names that get through an edit."""

    def __init__(self, edit: RuleEdit, home: str, workspace: str) -> None:
        self._edit, self._places = edit, (home, workspace)
        is_path = edit.category == "files"
        self._wanted = _words("/*" if is_path else "?*/?*")
        if edit.rule:
            own = self._language(edit.rule)
            self._wanted.insert(0, own if edit.is_removal or edit.only_other_case else own.strictly())
        self._malformed = _words(*(_MALFORMED_PATHS if is_path else _MALFORMED_CALLS))
        self._names = {self._language(rule): str(rule) for rule in reversed(edit.blockers)}
        for glob in _BUILT_IN if is_path else ():
            self._names[language(glob, path_tokens, True)] = "a built-in protection"
        self._in_the_way: list[Language] = []

    def _language(self, rule: Rule[Any]) -> Language:
        if self._edit.category == "files":
            return path_language(rule, *self._places)
        return language(rule.text if "/" in rule.text else f"{rule.text}/*", word_tokens, folds(rule))

    def samples(self) -> list[str]:
        return samples(self._wanted[0])

    def names(self, permits: Sequence[Rule[Any]] | None) -> Iterator[str]:
        for also in [[]] if permits is None else ([self._language(rule)] for rule in permits):
            in_the_way: list[Language] = []
            name = search([*self._wanted, *also], [*self._malformed, *reversed(self._names)], in_the_way)
            self._in_the_way += in_the_way
            if name is not None:
                yield name

    def closers(self, permits: Sequence[Rule[Any]] | None) -> list[str] | None:
        with suppress(Inconclusive):
            if next(self.names(permits), None) is None:
                return [self._names[texts] for texts in self._in_the_way if texts in self._names]
        return None


class McpOpening:
    def __init__(self, edit: RuleEdit) -> None:
        self._permits = edit.permits()
        self._search = _Search(edit, HOME, WORKSPACE)

    def witnesses(self) -> Iterator[Witness]:
        yield from (witness("mcp", call) for call in self._search.samples())
        with suppress(Inconclusive):
            yield from (witness("mcp", call) for call in self._search.names(self._permits))

    def closers(self) -> list[str] | None:
        if (closers := self._search.closers(None)) is not None or self._permits is None:
            return closers
        return None if (closers := self._search.closers(self._permits)) is None else [*closers, "the allow list"]


class FileOpening:
    def __init__(self, edit: RuleEdit) -> None:
        self._edit = edit

    def witnesses(self) -> Iterator[Witness]:
        """A path that is only printed meets deny and ask rules but not the allow list, so commands are tried too."""
        rule, permits = self._edit.rule, self._edit.permits()
        natural = sample_paths(rule) if rule else [f"{WORKSPACE}/example", "/example"]
        yield from (witness("read", written(path)) for path in natural)
        yield from (Witness(Action(kind, *rest)) for rest in self._found(permits) for kind in ("read", "list"))
        if rule is None:
            yield witness("command", '< "$x"')  # no allow list covers a path that is known only at run time
        if self._edit.is_removal:
            unblocked = [(written(path), WORKSPACE, HOME, WORKSPACE) for path in natural]
            for path, *places in (*unblocked, *(self._found(None) if permits is not None else ())):
                word = f"~/{shlex.quote(path[2:])}" if path.startswith("~/") else shlex.quote(path)
                lines = [*(f"{program} {word}" for program in _MENTIONING_PROGRAMS), f"cd example; echo {word}"]
                yield from (Witness(Action("command", line, *places)) for line in lines)

    def _found(self, permits: Sequence[Rule[Any]] | None) -> Iterator[tuple[str, str, str, str]]:
        for home, workspace in _PLACES:
            with suppress(Inconclusive):
                for path in _Search(self._edit, home, workspace).names(permits):
                    yield written(path) if home == HOME else path, workspace, home, workspace

    def closers(self) -> list[str] | None:
        proofs = [_Search(self._edit, *places).closers(None) for places in _PLACES]
        return None if None in proofs else [name for proof in proofs for name in proof or ()]
