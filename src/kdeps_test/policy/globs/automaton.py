"""Match a glob without backtracking, so that no pattern can take more than its length times the text's.

All the places in the glob that the text so far can have reached form one state. States are built when a text first
needs them, and after that a character costs one look-up.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from itertools import pairwise
from typing import Literal

from kdeps_test.policy.platforms.folding import fold
from kdeps_test.system.deadline import check_deadline

MAX_REMEMBERED_STEPS = 100_000
_CLUE_CONTEXT = 8  # characters before a brace that each alternative repeats


class InvalidGlob(ValueError):
    """A glob that cannot be read. The message says what is wrong with it."""


class Characters:
    """One character that lies in one of the ranges, or in none of them if negated."""

    __slots__ = ("negated", "ranges")

    def __init__(self, ranges: Sequence[tuple[str, str]], negated: bool) -> None:
        self.ranges = ranges
        self.negated = negated

    def __contains__(self, character: object) -> bool:
        return any(low <= str(character) <= high for low, high in self.ranges) != self.negated


ANY = Characters((), negated=True)
NOT_SLASH = Characters([("/", "/")], negated=True)


class Star:
    """Any run of these characters."""

    __slots__ = ("characters",)

    def __init__(self, characters: Characters) -> None:
        self.characters = characters


DOUBLE_STAR = Star(NOT_SLASH)  # crosses folders where it is a whole segment, and is a plain star elsewhere


class Fork:
    """An opening brace: go on at the start of each alternative. `end` is the index after the closing brace."""

    __slots__ = ("end", "targets")

    def __init__(self, first: int) -> None:
        self.targets = [first]
        self.end = first


class Jump:
    """A comma or closing brace: go on at the end of its fork."""

    __slots__ = ("fork",)

    def __init__(self, fork: Fork) -> None:
        self.fork = fork


Token = str | Characters | Star | Fork | Jump

# A token's index, and how the text stands there: at a segment's start, inside one, or inside one that `**` skips.
_Place = tuple[int, Literal["start", "inside", "skipping"]]
_Step = tuple[Container[str], _Place]
_BEGINNING: frozenset[_Place] = frozenset([(0, "start")])


class State(dict[str, "State"]):
    """A state of the automaton. It maps each character seen here to the state that follows."""

    __slots__ = ("accepts", "steps")
    accepts: bool
    steps: list[_Step]


class Glob:
    __slots__ = ("_remembered", "_states", "required", "tokens")

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.required = _longest_literal(tokens)
        self._states: dict[frozenset[_Place], State] = {}
        self._remembered = 0

    def folded(self, text: str, read: Callable[[str], list[Token]]) -> Glob | None:
        """The glob of its own text once folded; None if a class held only invisible characters."""
        folded = fold(text)
        try:
            return self if folded == text else Glob(read(folded))
        except InvalidGlob:
            return None

    def clues(self) -> list[str]:
        """Texts of which every match holds one. Braces often tell more than the rest does: `*.{pem,key}`."""
        best = [self.required]
        start = 0  # where the text after the last outermost braces begins
        for index, token in enumerate(self.tokens):
            if type(token) is Fork and index >= start:
                before = _literals(self.tokens, start, index)[-1][-_CLUE_CONTEXT:]
                best = max(best, _clues_of_braces(self.tokens, token, before), key=_shortest_length)
                start = token.end
        return best

    def matches(self, text: str) -> bool:
        if self.required not in text:
            return False
        state = self.start()
        for character in text:
            following = state.get(character)
            if following is None:
                if not state.steps:
                    return False
                following = self.step(state, character)
            state = following
        return state.accepts

    def forget(self) -> None:
        """Free the states that were built so far."""
        self._states, self._remembered = {}, 0

    def start(self) -> State:
        return self._state(_BEGINNING)

    def step(self, state: State, character: str) -> State:
        if character not in state:
            state[character] = self._state(place for accepted, place in state.steps if character in accepted)
        return state[character]

    def _state(self, reached: Iterable[_Place]) -> State:
        places = frozenset(reached)
        state = self._states.get(places)
        if state is None:
            if self._remembered > MAX_REMEMBERED_STEPS:
                self.forget()
            state = self._states[places] = self._build(places)
            self._remembered += len(state.steps)
        return state

    def _build(self, places: frozenset[_Place]) -> State:
        state = State()
        state.accepts = any(self._may_end_at(index) for index, _ in places)
        state.steps = []
        pending, seen = list(places), set(places)
        while pending:
            check_deadline()
            place = pending.pop()
            index, _ = place
            if index == len(self.tokens):
                continue
            steps, shortcuts = self._moves(place)
            state.steps += steps
            unseen = set(shortcuts) - seen
            pending += unseen
            seen |= unseen
        return state

    def _moves(self, place: _Place) -> tuple[list[_Step], list[_Place]]:
        """The steps that take a character, and the places within reach without one."""
        index, position = place
        token, end = self.tokens[index], len(self.tokens)
        if isinstance(token, Fork):
            return [], [(target, position) for target in token.targets]
        if isinstance(token, Jump):
            return [], [(token.fork.end, position)]
        after = self._next(index)
        if token is DOUBLE_STAR and position != "inside":
            if after == end:
                return [(ANY, place)], []
            if self.tokens[after] == "/":
                beyond: _Place = (after + 1, "start")
                steps: list[_Step] = [(NOT_SLASH, (index, "skipping")), ("/", (index, "start")), ("/", beyond)]
                return steps, [beyond] if position == "start" else []
        if isinstance(token, Star):
            return [(token.characters, (index, "inside")), (token.characters, (after, "inside"))], [(after, "inside")]
        return [(token, (after, "start" if token == "/" else "inside"))], []

    def _may_end_at(self, index: int) -> bool:
        """Whether a text that has come this far matches.

        As in doublestar, it may leave one star or `/**` unused: `keys/**` covers `keys`, and `keys*/**` does not.
        """
        check_deadline()
        end = len(self.tokens)
        pending, seen = [index], {index}
        while pending:
            index = self._next(pending.pop() - 1)
            if index == end:
                return True
            token = self.tokens[index]
            if isinstance(token, Fork):
                unseen = set(token.targets) - seen
                pending += unseen
                seen |= unseen
            elif self._is_last_star(index):
                return True
        return False

    def _is_last_star(self, index: int) -> bool:
        """Whether `*`, `**` or `/**` is all that is left from here."""
        after = self._next(index)
        if self.tokens[index] == "/" and self.tokens[after : after + 1] == [DOUBLE_STAR]:
            index, after = after, self._next(after)
        return isinstance(self.tokens[index], Star) and after == len(self.tokens)

    def _next(self, index: int) -> int:
        """The index of the token that follows, past the other alternatives of any braces that end here."""
        index += 1
        while index < len(self.tokens):
            token = self.tokens[index]
            if not isinstance(token, Jump):
                break
            index = token.fork.end
        return index


def _clues_of_braces(tokens: Sequence[Token], fork: Fork, before: str) -> list[str]:
    """The longest plain text of each alternative. `before` is the plain text just ahead of the braces."""
    clues = []
    for first, following in pairwise([*fork.targets, fork.end]):
        leading, *others = _literals(tokens, first, following - 1)
        clues.append(max([before + leading, *others], key=len))
    return clues


def _shortest_length(texts: list[str]) -> int:
    return min(map(len, texts))


def _longest_literal(tokens: Sequence[Token]) -> str:
    """Text that every match holds. Looking for it first turns most texts away at once."""
    return max(_literals(tokens, 0, len(tokens)), key=len)


def _literals(tokens: Sequence[Token], start: int, stop: int) -> list[str]:
    """The runs of plain characters between slashes, wildcards and braces. The first and the last may be empty."""
    characters = []
    while start < stop:
        token = tokens[start]
        characters.append(token if type(token) is str else "/")
        start = token.end if type(token) is Fork else start + 1
    return "".join(characters).split("/")
