"""The texts that a glob matches: natural samples of them, and a search for one that some globs match and others miss.

The search walks the globs' automata in step, so finding nothing proves that there is no such text.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, islice, takewhile
from string import ascii_lowercase, digits

from kdeps_test.frozen import frozen
from kdeps_test.policy.globs.automaton import (
    ANY,
    DOUBLE_STAR,
    NOT_SLASH,
    Characters,
    Fork,
    Glob,
    Jump,
    Star,
    State,
    Token,
)
from kdeps_test.policy.platforms.folding import fold

MAX_SEARCH_STEPS = 1_000_000  # of one glob over one character
FILLER = "example"
REMEMBERED = 512  # languages and searches; an automaton that has been searched takes much memory
_PLAIN = "x" + ascii_lowercase + digits + "_-"


class Inconclusive(Exception):
    """The search gave up, so there may or may not be such a text."""


@frozen
class Language:
    """The texts that one glob matches."""

    exact: Glob
    folded: Glob | None  # deny and ask rules also match when both sides are folded
    prefix: str  # every text starts with this, once folded

    def holds(self, text: str) -> bool:
        return self.exact.matches(text) or (self.folded is not None and self.folded.matches(fold(text)))

    def without_folding(self) -> Language:
        return replace(self, folded=None)

    def may_meet(self, other: Language) -> bool:
        """A quick test that tells most languages apart without a search."""
        return self.prefix.startswith(other.prefix) or other.prefix.startswith(self.prefix)


@lru_cache(maxsize=REMEMBERED)
def language(glob: str, read: Callable[[str], list[Token]], loose: bool) -> Language:
    tokens = read(glob)
    letters = takewhile(lambda token: isinstance(token, str) and token.isascii(), tokens)
    prefix = "".join(map(str, letters)).lower().removesuffix("/")  # `keys/**` also matches `keys`
    exact = Glob(tokens)
    return Language(exact, exact.folded(glob, read) if loose else None, prefix)


@lru_cache(maxsize=REMEMBERED)
def samples(texts: Language) -> list[str]:
    """Texts that a person might write, taking each alternative in turn."""
    tokens = texts.exact.tokens
    choices = max((len(token.targets) for token in tokens if isinstance(token, Fork)), default=1)
    spelt = (_spell(tokens, choice, padded) for padded in (False, True) for choice in range(choices))
    return [text for text in dict.fromkeys(spelt) if texts.exact.matches(text)]


def _spell(tokens: Sequence[Token], choice: int, padded: bool) -> str:
    """One text for a glob. A star becomes a word where a name could start, or everywhere if `padded`."""
    text, index = "", 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        if isinstance(token, Fork):
            index = token.targets[choice % len(token.targets)]
        elif isinstance(token, Jump):
            index = token.fork.end
        elif isinstance(token, Star):
            starts_name = not text or text[-1] in "/._-="
            if padded or starts_name or token is DOUBLE_STAR:
                text += FILLER
        elif isinstance(token, Characters):
            text += next((character for character in (*_PLAIN, *_edges(token)) if character in token), "")
        else:
            text += token
    return text


@frozen
class SearchResult:
    text: str | None  # None proves that there is no such text
    obstacles: tuple[Language, ...]  # the unwanted languages that got in the way


def search(wanted: Sequence[Language], unwanted_near: Callable[[str], Iterable[Language]]) -> SearchResult:
    """Find a shortest text that is in all the wanted languages and in no unwanted one. Raises `Inconclusive`.

    `unwanted_near` gives the unwanted languages that may hold a text. Few of them matter, so each joins the walk
    only once it has got in the way.
    """
    obstacles: tuple[Language, ...] = ()
    if not all(one.may_meet(other) for one, other in combinations(wanted, 2)):
        return SearchResult(None, obstacles)
    # An unwanted language that holds a sample is nearly sure to get in the way, and starting with it saves a walk.
    for sample in samples(wanted[0])[:1]:
        if all(texts.holds(sample) for texts in wanted):
            obstacles = tuple(islice((texts for texts in unwanted_near(sample) if texts.holds(sample)), 1))
    while True:
        text = _shortest(tuple(wanted), obstacles)
        if isinstance(text, Inconclusive):
            raise Inconclusive
        if text is None:
            return SearchResult(None, obstacles)
        obstacle = next((texts for texts in unwanted_near(text) if texts.holds(text)), None)
        if obstacle is None:
            return SearchResult(text, obstacles)
        if obstacle in obstacles:
            raise Inconclusive  # folding a whole text can differ from folding it letter by letter
        obstacles += (obstacle,)


def find_text(wanted: Sequence[Language], unwanted: Sequence[Language] = ()) -> str | None:
    """As `search`, for a few unwanted languages."""
    return search(wanted, lambda text: unwanted).text


_Position = tuple[State, State | None]  # in the exact glob, and in the folded one
_Letter = tuple[str, str]  # a character, and its folded form


@lru_cache(maxsize=REMEMBERED)
def _shortest(wanted: tuple[Language, ...], unwanted: tuple[Language, ...]) -> str | Inconclusive | None:
    """Walk the automata breadth first. Giving up is returned and not raised, so that it is remembered too."""
    languages, count = [*wanted, *unwanted], len(wanted)
    alphabet = _alphabet(languages)
    start = [(texts.exact.start(), texts.folded.start() if texts.folded else None) for texts in languages]
    seen = {_identity(start): start}
    pending = deque([("", start)])
    while pending:
        text, positions = pending.popleft()
        if all(map(_accepts, positions[:count])) and not any(map(_accepts, positions[count:])):
            return text
        for character, folded in _distinct_letters(alphabet, positions):
            following = [_step(*pair, character, folded) for pair in zip(languages, positions, strict=True)]
            identity = _identity(following)
            if identity not in seen and all(map(_is_alive, following[:count])):
                seen[identity] = following  # keeps the states alive, so that their ids stay theirs
                pending.append((text + character, following))
        if len(seen) * len(alphabet) * len(languages) > MAX_SEARCH_STEPS:
            return Inconclusive()
    return None


def _distinct_letters(alphabet: list[_Letter], positions: list[_Position]) -> Iterator[_Letter]:
    """The letters worth trying next: each that some glob asks for here, and one that stands for all the others."""
    states = (state for position in positions for state in position if state is not None)
    asked = {"/", *(characters for state in states for characters, _ in state.steps)} - {ANY, NOT_SLASH}
    has_classes = not all(isinstance(characters, str) for characters in asked)
    needs_another = True
    for character, folded in alphabet:
        if has_classes or character in asked or folded in asked or len(folded) != 1:
            yield character, folded
        elif needs_another:
            needs_another = False
            yield character, folded


def _step(texts: Language, position: _Position, character: str, folded: str) -> _Position:
    exact, loose = position
    for letter in folded:
        loose = texts.folded.step(loose, letter) if texts.folded and loose is not None else None
    return texts.exact.step(exact, character), loose


def _accepts(position: _Position) -> bool:
    return any(state is not None and state.accepts for state in position)


def _is_alive(position: _Position) -> bool:
    exact, loose = position
    return bool(exact.steps or exact.accepts or (loose is not None and (loose.steps or loose.accepts)))


def _identity(positions: list[_Position]) -> tuple[int, ...]:
    return tuple(id(state) for position in positions for state in position)


def _alphabet(languages: Iterable[Language]) -> list[_Letter]:
    """A letter for each set of characters that the globs cannot tell apart. Plain letters come first."""
    tokens = [token for texts in languages for glob in (texts.exact, texts.folded) if glob for token in glob.tokens]
    named = {token for token in tokens if isinstance(token, str)}
    named.update(edge for token in tokens if isinstance(token, Characters) for edge in _edges(token))
    other_case = {character.swapcase() for character in named}
    named |= {character for character in other_case if len(character) == 1} | {"/"}
    unnamed = next((character for character in (*_PLAIN, "\u4e00") if character not in named), "")
    ordered = sorted(named - {"\0"}, key=lambda character: (character not in _PLAIN, character))
    return [(character, fold(character)) for character in (*unnamed, *ordered)]


def _edges(characters: Characters) -> list[str]:
    """Each range's ends, and their neighbours outside it."""
    codes = [code for low, high in characters.ranges for code in (ord(low), ord(high), ord(low) - 1, ord(high) + 1)]
    return [chr(code) for code in codes if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF]
