"""Edits of command rules.

Deny and ask rules pass over options, so no search is exact here. The witnesses are variations on the edited rule's own
words, and a proof is one other rule whose words include the edited rule's.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

from kdeps_test.policy.compare import command_words
from kdeps_test.policy.compare.command_words import Stage, literal_of, sample_words, word_language
from kdeps_test.policy.compare.edits import RuleEdit
from kdeps_test.policy.compare.everyday import WORKSPACE
from kdeps_test.policy.compare.glob_search import FILLER, Inconclusive, Language, samples, search
from kdeps_test.policy.compare.path_edits import sample_paths
from kdeps_test.policy.compare.rule_index import stages_of
from kdeps_test.policy.compare.witnesses import Witness, witness
from kdeps_test.policy.model import Policy, Rule

_ANY_PROGRAM: Stage = ("*",)
_MOST_FOLDERS = 8
_MOST_WRAPPED = 8
_UNKNOWN = '"$x"'
_PARTLY_KNOWN = '"release-$x"'  # unlike `"$x"`, it cannot turn out to be an option


def permitted_lines(policy: Policy) -> Iterator[str]:
    """A command line for each rule that lets one run in a restricted category."""
    for rule in chain(policy.commands.allow, policy.commands.ask):
        yield shlex.join(sample_words(stages_of(rule.text)[0]))


def in_permitted_folders(lines: Iterable[str], policy: Policy) -> Iterator[Witness]:
    """The lines as witnesses, in the workspace and in folders that the policy covers.

    Nearly every argument counts as a path, so where files are restricted, a command passes only in such a folder.
    """
    folders = [WORKSPACE]
    if policy.restricts("files"):
        for rule in islice(chain(policy.files.allow, policy.files.ask), _MOST_FOLDERS):
            folders += sample_paths(rule)[:1]
    return (witness("command", line, folder) for line in lines for folder in folders)


def _replaced(items: Sequence[str], position: int, *replacement: str) -> list[str]:
    return [*items[:position], *replacement, *items[position + 1 :]]


class CommandEdit(RuleEdit):
    @cached_property
    def _stages(self) -> Sequence[Stage]:
        return stages_of(self.rule.text) if self.rule else [_ANY_PROGRAM]

    @cached_property
    def _plain_commands(self) -> list[str]:
        """The simplest command for each stage."""
        return [shlex.join(sample_words(stage)) for stage in self._stages]

    def quick_witnesses(self) -> Iterator[Witness]:
        yield witness("command", " | ".join(self._plain_commands))

    def searched_witnesses(self) -> Iterator[Witness]:
        return in_permitted_folders(self._varied_lines(), self.looser)

    def extra_witnesses(self) -> Iterator[Witness]:
        """No allow list covers a program that is known only at run time."""
        if self.rule is None:
            yield witness("command", _UNKNOWN)

    def side_effects(self) -> Iterator[Witness]:
        yield from super().side_effects()
        if self.is_removal:
            yield from self._options_as_globs()
            yield from self._options_after_dashes()

    def _options_after_dashes(self) -> Iterator[Witness]:
        """`git push -- origin --force` meets the rule `git push origin --force`, but not `git push --force`."""
        for index, stage in enumerate(self._stages):
            words = sample_words(stage)
            for position in range(1, len(stage) - 1):
                has_later_option = any(map(command_words.option_of, stage[position + 1 :]))
                if has_later_option and not command_words.option_of(stage[position]):
                    command = shlex.join(_replaced(words, position, "--", words[position]))
                    yield witness("command", self._line_with(index, command))

    def _options_as_globs(self) -> Iterator[Witness]:
        """The glob in `rm -r?` could be `-rf` but never `-f`, although the rule `rm -f` matches `rm -rf`."""
        for index, stage in enumerate(self._stages):
            words = [shlex.quote(word) for word in sample_words(stage)]
            for position, word in enumerate(words):
                if len(command_words.cluster_letters(stage[position])) < 2:
                    continue
                for glob in (f"{word[:-1]}?", f"-?{word[2:]}"):
                    yield witness("command", self._line_with(index, " ".join(_replaced(words, position, glob))))

    def covering_rules(self) -> list[str] | None:
        if len(self._stages) > 1 and not self.is_removal:
            return []  # a pipeline under `ask` lets no command run in a restricted category
        words = [word for stage in self._stages for word in sample_words(stage)]
        for rule in self.blockers.near(" ".join(words)):
            if self._is_included_in(rule):
                return [str(rule)]
        if self.permits is not None and any(map(self._is_never_permitted, self._stages)):
            return ["the allow list"]
        return None

    def _is_included_in(self, rule: Rule[Any]) -> bool:
        """Whether another rule matches all that the edited one does.

        A single command includes a pipeline if it includes any stage. Two pipelines are compared stage by stage.
        """

        def includes(wide: Stage, narrow: Stage) -> bool:
            if self.is_removal:
                return command_words.includes_loosely(wide, narrow)
            return command_words.includes_strictly(wide, narrow, rule.ignores_case, self.in_any_case)

        theirs = stages_of(rule.text)
        if len(theirs) == 1:
            return any(includes(theirs[0], stage) for stage in self._stages)
        return len(theirs) == len(self._stages) and all(map(includes, theirs, self._stages))

    def _is_never_permitted(self, stage: Stage) -> bool:
        """Whether no rule of the looser policy lets a command of this stage run more freely than before."""
        assert self.rule
        for permit in self._permits_about(stage):
            asks_as_before = permit.decision == self.rule.decision
            if not asks_as_before and not command_words.never_match_together(stage, stages_of(permit.text)[0]):
                return False
        return True

    def _permits_about(self, stage: Stage) -> Sequence[Rule[Any]]:
        """The allow and ask rules that may be about the stage's program."""
        if self.permits is None:
            return ()
        program = literal_of(stage[0])
        return self.permits.rules if program is None else self.permits.about_programs(program)

    def _line_with(self, index: int, command: str) -> str:
        """The plain line, with this command for one stage."""
        return " | ".join(_replaced(self._plain_commands, index, command))

    def _varied_lines(self) -> Iterator[str]:
        for index, stage in enumerate(self._stages):
            for words in chain(self._rewordings(stage), self._permitted_commands(stage), self._loose_matches(stage)):
                yield self._line_with(index, shlex.join(words))
        # A wrapper passes only with a permitted command to run.
        for line in islice(permitted_lines(self.looser), _MOST_WRAPPED):
            yield f"{self._plain_commands[0]} {line}"
        if self.is_removal:
            yield from self._lines_with_unknown_words()

    def _rewordings(self, stage: Stage) -> Iterator[list[str]]:
        """Commands with other texts in place of the stage's wildcards."""
        plain = sample_words(stage)
        yield plain
        yield [*plain, FILLER]
        all_unblocked = list(plain)
        for position, glob in enumerate(stage):
            if literal_of(glob) is not None:
                continue
            for text in samples(word_language(glob)):
                yield _replaced(plain, position, text)
            unblocked = self._unblocked_word(stage, position)
            if unblocked is not None:
                all_unblocked[position] = unblocked
                yield _replaced(plain, position, unblocked)
        yield all_unblocked

    def _unblocked_word(self, stage: Stage, position: int) -> str | None:
        """A text for one word that the blockers' words in the same place miss, so far as any text can."""
        glob, plain = stage[position], sample_words(stage)

        def unwanted_near(text: str) -> Iterator[Language]:
            yield word_language("")
            if position == 0:
                yield word_language("*/*")
            for rule in self.blockers.near(" ".join(_replaced(plain, position, text))):
                for theirs in stages_of(rule.text)[0][position : position + 1]:
                    if not command_words.word_includes(theirs, glob, rule.ignores_case, narrow_any_case=False):
                        yield word_language(theirs, rule.ignores_case)

        try:
            return search([word_language(glob)], unwanted_near).text
        except Inconclusive:
            return None

    def _permitted_commands(self, stage: Stage) -> Iterator[list[str]]:
        """Commands that an allow or ask rule covers, and that the stage may match too."""
        arguments = sample_words(stage)[1:]
        for rule in self._permits_about(stage):
            permit = stages_of(rule.text)[0]
            if command_words.never_match_together(stage, permit):
                continue
            both = command_words.words_matching_both(stage, permit)
            if both is not None:
                yield both
            yield [*sample_words(permit), *arguments]
            yield [*sample_words(permit), FILLER, *arguments]

    def _loose_matches(self, stage: Stage) -> Iterator[list[str]]:
        """Commands that only a deny or ask rule matches: with other options, or in another letter case."""
        plain = sample_words(stage)
        if self.is_removal:
            for position in range(1, len(plain)):
                yield from _with_other_options(plain, position)
                if word_language(stage[position]).holds("--"):
                    yield _replaced(plain, position, "--")
        if self.is_removal or self.in_any_case:
            for position, word in enumerate(plain):
                yield _replaced(plain, position, word.swapcase())

    def _lines_with_unknown_words(self) -> Iterator[str]:
        """Lines that ask only because a word that is known at run time may match the rule."""
        words = [shlex.quote(word) for word in sample_words(self._stages[0])]
        for count in reversed(range(len(words))):
            yield " ".join([*words[:count], _UNKNOWN])
        for index, stage in enumerate(self._stages):
            words = [shlex.quote(word) for word in sample_words(stage)]
            for position in range(len(words)):
                for unknown in (_UNKNOWN, _PARTLY_KNOWN):
                    yield self._line_with(index, " ".join(_replaced(words, position, unknown)))


def _with_other_options(words: list[str], position: int) -> Iterator[list[str]]:
    """The command with something to pass over before one word, and with that word's cluster taken apart."""
    word = words[position]
    for extra in ("--quiet", FILLER, "--"):
        yield _replaced(words, position, extra, word)
    if word.startswith("-") and word[1:].isalpha():
        yield _replaced(words, position, *(f"-{letter}" for letter in word[1:]))
