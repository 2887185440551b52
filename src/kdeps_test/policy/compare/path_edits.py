"""Edits of file and MCP rules. Both kinds of rule match one name, so a search settles them exactly."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from kdeps_test.policy.compare.edits import RuleEdit
from kdeps_test.policy.compare.everyday import HOME, USUAL_PLACES, WORKSPACE
from kdeps_test.policy.compare.glob_search import FILLER, Inconclusive, Language, language, samples, search
from kdeps_test.policy.compare.rule_index import RuleIndex
from kdeps_test.policy.compare.witnesses import Witness, as_written, witness
from kdeps_test.policy.globs.paths import PathPattern, path_tokens
from kdeps_test.policy.globs.words import word_tokens
from kdeps_test.policy.model import Action, Places, Rule

# These show up a rule that covers another only where home and the workspace are the usual ones.
_OTHER_PLACES = Places(cwd="/elsewhere/w0rk", home="/elsewhere/h0me", workspace="/elsewhere/w0rk")
_SUBFOLDER = "services/api"
_BUILT_IN = ("/proc/*/*/**", "/proc/{self,thread-self}", "/dev/fd/**", "/dev/std{in,out,err}")
_MALFORMED_PATHS = ("*//*", "*/", "*/.", "*/./*", "*/..", "*/../*")
_MALFORMED_CALLS = ("/*", "*/", "*/*/*")
_MENTIONING_PROGRAMS = ("echo", "printf", "true", "test", "basename", "which")
_RUN_TIME_PATHS = ('< "$x"', 'echo "$x"')


def _absolute_glob(pattern: PathPattern, places: Places) -> str:
    if pattern.anchor == "home":
        return places.home + pattern.text.removeprefix("~")
    if pattern.anchor == "workspace":
        return f"{places.workspace}/{pattern.text}"
    return pattern.text


def _language_of(rule: Rule[Any], places: Places = USUAL_PLACES) -> Language:
    """The absolute paths, or the calls, that a rule matches."""
    if rule.category == "files":
        return language(_absolute_glob(rule.pattern, places), path_tokens, rule.ignores_case)
    glob = rule.text if "/" in rule.text else f"{rule.text}/*"
    return language(glob, word_tokens, rule.ignores_case)


def sample_paths(rule: Rule[PathPattern]) -> list[str]:
    """Absolute paths that a rule matches. A pattern for anywhere is shown in the workspace."""
    return samples(language(_glob_in_workspace(rule), path_tokens, False))


def _glob_in_workspace(rule: Rule[PathPattern]) -> str:
    glob = _absolute_glob(rule.pattern, USUAL_PLACES)
    return f"{WORKSPACE}/{glob.removeprefix('**/')}" if glob.startswith("**/") else glob


def _deeper_paths(rule: Rule[PathPattern]) -> list[str]:
    """Paths in which each `**` of a rule stands for two folders. They show the loss of a `**`."""
    glob = _absolute_glob(rule.pattern, USUAL_PLACES)
    if glob.startswith("**/"):
        glob = f"{WORKSPACE}/{glob}"
    deeper = glob.replace("/**/", f"/{_SUBFOLDER}/")
    if deeper.endswith("/**"):
        deeper = deeper.removesuffix("**") + "*/*"
    if deeper == glob:
        return []
    return [path for path in samples(language(deeper, path_tokens, False)) if _language_of(rule).holds(path)]


@cache
def _shared_languages(globs: tuple[str, ...], of_paths: bool = False) -> list[Language]:
    """The languages that every search uses."""
    return [language(glob, path_tokens if of_paths else word_tokens, of_paths) for glob in globs]


class _NameSearch:
    """Searches for the paths or calls that an edit lets through."""

    def __init__(self, edit: RuleEdit, places: Places = USUAL_PLACES) -> None:
        self._edit = edit
        self._places = places
        if edit.category == "files":
            self._wanted = _shared_languages(("/*",))
            self._malformed = _shared_languages(_MALFORMED_PATHS)
            self._built_in = _shared_languages(_BUILT_IN, of_paths=True)
        else:
            self._wanted = _shared_languages(("?*/?*",))
            self._malformed = _shared_languages(_MALFORMED_CALLS)
            self._built_in = []
        if edit.rule:
            own = _language_of(edit.rule, places)
            if not (edit.is_removal or edit.in_any_case):
                own = own.without_folding()
            self._wanted = [own, *self._wanted]
        self._blockers: dict[Language, Rule[Any]] = {}
        self._obstacles: list[Language] = []

    def names(self, permits: RuleIndex | None) -> Iterator[str]:
        """Yield a name that gets through, or with permits, one for each permit that has any. Raises `Inconclusive`."""
        for wanted in self._wanted_with_each(permits):
            result = search(wanted, self._unwanted_near)
            self._obstacles += result.obstacles
            if result.text is not None:
                yield result.text

    def covering_rules(self, permits: RuleIndex | None) -> list[str] | None:
        try:
            if next(self.names(permits), None) is not None:
                return None
        except Inconclusive:
            return None
        names = [str(self._blockers[texts]) for texts in self._obstacles if texts in self._blockers]
        if any(texts in self._built_in for texts in self._obstacles):
            names.append("a built-in protection")
        return names

    def holds_anywhere(self) -> bool:
        """Whether its proof is the same for any home and workspace, since all the patterns in it have one anchor."""
        if self._edit.rule is None or any(texts in self._built_in for texts in self._obstacles):
            return False
        rules = [self._blockers[texts] for texts in self._obstacles if texts in self._blockers]
        return all(rule.pattern.anchor == self._edit.rule.pattern.anchor for rule in rules)

    def _wanted_with_each(self, permits: RuleIndex | None) -> Iterator[list[Language]]:
        if permits is None:
            yield self._wanted
            return
        for rule in permits.rules:
            yield [*self._wanted, _language_of(rule, self._places)]

    def _unwanted_near(self, name: str) -> Iterator[Language]:
        yield from self._malformed
        yield from self._built_in
        # A blocker that is in the way already must stay the same object, also if the cache has dropped it since.
        yield from list(self._blockers)
        for rule in self._edit.blockers.near(name):
            texts = _language_of(rule, self._places)
            if texts.holds(name):
                self._blockers.setdefault(texts, rule)
                yield texts


class McpEdit(RuleEdit):
    def quick_witnesses(self) -> Iterator[Witness]:
        calls = samples(_language_of(self.rule)) if self.rule else [f"{FILLER}/{FILLER}"]
        return (witness("mcp", call) for call in calls)

    def covering_rules(self) -> list[str] | None:
        rules = _NameSearch(self).covering_rules(None)
        if rules is not None or self.permits is None:
            return rules
        rules = _NameSearch(self).covering_rules(self.permits)
        return None if rules is None else [*rules, "the allow list"]

    def searched_witnesses(self) -> Iterator[Witness]:
        with suppress(Inconclusive):
            for call in _NameSearch(self).names(self.permits):
                yield witness("mcp", call)


class FileEdit(RuleEdit):
    """An edit of a file rule.

    The allow list never counts towards a proof, because a path that a command only prints meets the deny and ask
    rules, but not that list.
    """

    def quick_witnesses(self) -> Iterator[Witness]:
        if self.rule is None:
            yield witness("read", FILLER)
            yield witness("read", f"/{FILLER}")
            return
        for path in sample_paths(self.rule):
            yield witness("read", as_written(path))
        for path in _deeper_paths(self.rule):
            yield witness("read", as_written(path))

    def covering_rules(self) -> list[str] | None:
        usual = _NameSearch(self)
        rules = usual.covering_rules(None)
        if rules is None or usual.holds_anywhere():
            return rules
        elsewhere = _NameSearch(self, _OTHER_PLACES).covering_rules(None)
        return None if elsewhere is None else rules + elsewhere

    def searched_witnesses(self) -> Iterator[Witness]:
        if self.permits is not None:
            # The search below goes through the whole allow list, and a printed path needs none of it.
            yield from _mentions(quick.action for quick in self.quick_witnesses())
        for read in self._searched_reads(self.permits):
            yield Witness(read)
            yield Witness(read._replace(kind="list"))
        if self.permits is not None:
            yield from _mentions(self._searched_reads(None))

    def extra_witnesses(self) -> Iterator[Witness]:
        """Commands with a path that is known only at run time.

        Such a path asks as long as there is any deny or ask rule. If its end is known, only a `**/` rule denies it.
        """
        rules = self.looser.files
        if self.rule is None or not (rules.deny or rules.ask):
            for line in _RUN_TIME_PATHS:
                yield witness("command", line)
        if self.rule and self.is_removal and self.rule.text.lstrip("/").startswith("**/"):
            for path in sample_paths(self.rule):
                yield _command_naming('cd "$x"; echo', witness("read", as_written(path)).action)

    def _searched_reads(self, permits: RuleIndex | None) -> Iterator[Action]:
        for places in (USUAL_PLACES, _OTHER_PLACES):
            with suppress(Inconclusive):
                for path in _NameSearch(self, places).names(permits):
                    yield Action.at(places, "read", as_written(path) if places.home == HOME else path)


def _mentions(reads: Iterator[Action]) -> Iterator[Witness]:
    """Commands that name the paths of these reads, but do not open them."""
    return (_command_naming(program, read) for read in reads for program in _MENTIONING_PROGRAMS)


def _command_naming(command: str, read: Action) -> Witness:
    word = shlex.quote(read.text)
    if read.text.startswith("~/"):
        word = "~/" + shlex.quote(read.text.removeprefix("~/"))
    return Witness(read._replace(kind="command", text=f"{command} {word}"))
