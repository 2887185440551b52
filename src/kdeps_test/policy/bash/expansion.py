"""From a word as written to the arguments that it stands for."""

import re

from kdeps_test.policy.bash.braces import expand_braces
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.commands.analysis import Kind, Word
from kdeps_test.policy.commands.budget import STEPS_PER_ACCOUNT_LOOKUP, Budget
from kdeps_test.policy.commands.escapes import decode_portable, reassemble, unescape, unescape_quoted
from kdeps_test.policy.platforms.filesystem import FileSystem

_SPECIAL = frozenset("\\*?[{~$")
_SPLITTING = frozenset(" \t\n*?[]()|!@+\\{}~=#^")
_PATTERN_CHARACTER = r"(?s)(?:[^\\*?\[]+|\\.)*+[*?\[]"
_ZSH_FLAG = r"(?s)(?:[^\\$]+|\\.|\$(?![~=]))*+\$[~=]"

# No argument can hold a NUL, so it is free to mark places in a word while its braces are expanded.
_QUOTE = "\0q"
_UNKNOWN = "\0u"
_ESCAPES = str.maketrans({character: f"\\{character}" for character in "\\{},"})


def has_zsh_flag(text: str) -> bool:
    """Whether the text holds `$~` or `$=`, which zsh takes for the start of an expansion."""
    return "$" in text and re.match(_ZSH_FLAG, text) is not None


def is_unportable(part: object) -> bool:
    return isinstance(part, tree.SingleQuoted) and part.ansi and decode_portable(part.text, True) is None


class _Reading:
    """What has been learnt of one word. Its `pieces` join up to text that is ready for brace expansion."""

    __slots__ = ("has_pattern", "has_shape", "kind", "may_be_glob", "pieces")

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.kind = Kind.FIXED
        self.has_pattern = False
        self.has_shape = self.may_be_glob = True

    def add_unquoted(self, text: str) -> None:
        self.pieces.append(text)
        self.has_pattern = self.has_pattern or re.match(_PATTERN_CHARACTER, text) is not None
        if has_zsh_flag(text):
            self.kind = Kind.MULTI

    def add_quoted(self, text: str) -> None:
        self.pieces.append(_QUOTE + text.translate(_ESCAPES))

    def add_unknown(self, kind: Kind) -> None:
        self.pieces.append(_UNKNOWN)
        self.kind = max(self.kind, kind)
        self.may_be_glob = False


class Expander:
    """Reads words with what is known at one point of a script."""

    def __init__(self, home: str, home_may_change: bool, filesystem: FileSystem, budget: Budget) -> None:
        self.variables: dict[str, str] = {}
        self._home = home
        self._home_may_change = home_may_change
        self._filesystem = filesystem
        self._budget = budget

    def expand_all(self, words: tuple[tree.WrittenWord, ...]) -> tuple[Word, ...]:
        return tuple([argument for word in words for argument in self.expand(word)])

    def expand_one(self, word: tree.WrittenWord) -> Word:
        """Expand a word in a place that takes one. If it comes out as none or as several, it is unknown."""
        arguments = self.expand(word)
        return arguments[0] if len(arguments) == 1 else Word(Kind.MULTI, "*", word.source)

    def expand(self, word: tree.WrittenWord) -> list[Word]:
        """Expand a word into any number of fixed words, or into one that is not fixed."""
        text = word.unquoted
        if text and _SPECIAL.isdisjoint(text):
            return [Word(Kind.FIXED, text, word.source)]
        reading = _Reading()
        user, parts = _split_tilde(word.parts)
        for index, part in enumerate(parts, 1):
            self._read(part, reading, is_last=index == len(parts))
        if user is not None and not self._read_tilde(user, reading):
            return [_under_unknown_home(word, reading)]
        results = expand_braces("".join(reading.pieces), self._budget)
        if results is None:
            return [Word(Kind.MULTI, "*", word.source)]
        self._budget.spend(3 * len(results) + len(parts), sum(map(len, results)))
        if reading.has_pattern:
            is_glob = reading.may_be_glob and reading.kind is Kind.FIXED and len(results) == 1
            if is_glob:
                return [Word(Kind.GLOB, _value(results[0]), word.source)]
            return [Word(Kind.MULTI, "*", word.source)]
        if reading.kind is Kind.FIXED:
            if len(results) > 1:
                results = [self._with_tilde(result, word) for result in results]
            return [Word(Kind.FIXED, _value(result), word.source) for result in results if result]
        shape = map(_value, results[0].split(_UNKNOWN)) if reading.has_shape and len(results) == 1 else ()
        return [Word(reading.kind, "*", word.source, tuple(shape))]

    def _read(self, part: tree.Part, reading: _Reading, is_last: bool) -> None:
        if isinstance(part, tree.Literal):
            reading.add_unquoted(part.text)
        elif isinstance(part, tree.SingleQuoted):
            text = decode_portable(part.text, is_last) if part.ansi else part.text
            if text is None:
                reading.add_unknown(Kind.SINGLE)
                reading.has_shape = False
            else:
                reading.add_quoted(text)
        elif isinstance(part, tree.DoubleQuoted):
            self._read_double_quoted(part, reading)
        elif isinstance(part, tree.Parameter):
            self._read_parameter(part, reading, quoted=False)
        else:
            is_path = isinstance(part, tree.Substitution) and part.opener in ("<(", ">(")
            reading.add_unknown(Kind.SINGLE if is_path else Kind.MULTI)

    def _read_double_quoted(self, quoted: tree.DoubleQuoted, reading: _Reading) -> None:
        reading.may_be_glob = False
        reading.add_quoted("")
        for part in quoted.parts:
            if isinstance(part, tree.Literal):
                reading.add_quoted(unescape_quoted(part.text))
            elif isinstance(part, tree.Parameter):
                self._read_parameter(part, reading, quoted=True)
            else:
                reading.add_unknown(Kind.SINGLE)

    def _read_parameter(self, parameter: tree.Parameter, reading: _Reading, quoted: bool) -> None:
        reading.may_be_glob = False
        value = self.variables.get(parameter.name) if parameter.bare else None
        if parameter.bare and parameter.name == "HOME" and not self._home_may_change:
            reading.add_quoted(self._home)
        elif value is not None and (quoted or (value and _SPLITTING.isdisjoint(value))):
            self._budget.spend(1, 4 * len(value))
            reading.add_quoted(value)
        else:
            is_list = (
                parameter.name == "@" or parameter.subscript or (parameter.prefix == "!" and parameter.operator != "*")
            )
            reading.add_unknown(Kind.SINGLE if quoted and not is_list else Kind.MULTI)

    def _read_tilde(self, user: str, reading: _Reading) -> bool:
        """Put the user's home in front, if it is known. A glob gets it even if the line may change it."""
        is_glob = (reading.has_pattern or re.match(_PATTERN_CHARACTER, user)) and reading.may_be_glob
        home = self._home if is_glob and not user else self._home_of(user)
        if home is not None:
            reading.pieces.insert(0, _QUOTE + home.translate(_ESCAPES))
        elif is_glob:
            reading.pieces.insert(0, f"~{user}")
            reading.has_pattern = True
        return home is not None or bool(is_glob)

    def _with_tilde(self, result: str, word: tree.WrittenWord) -> str:
        """Expand a tilde that braces have brought to the front.

        mvdan.cc/sh expands `{~/x,y}`, but not `{~,.}/x`.
        """
        user, slash, rest = result[1:].partition("/")
        if not result.startswith("~") or f"~{user}/" not in word.source:
            return result
        home = self._home_of(user)
        return result if home is None else home.translate(_ESCAPES) + slash + rest

    def _home_of(self, user: str) -> str | None:
        if not user:
            return None if self._home_may_change else self._home
        if not user.strip("+-0123456789"):
            return None
        self._budget.spend(STEPS_PER_ACCOUNT_LOOKUP)
        return self._filesystem.home_of(user)


def _split_tilde(parts: tuple[tree.Part, ...]) -> tuple[str | None, tuple[tree.Part, ...]]:
    """The user name after a leading tilde, and the parts that follow it."""
    first = parts[0]
    if isinstance(first, tree.Literal) and first.text.startswith("~"):
        user, slash, rest = first.text[1:].partition("/")
        if (slash or len(parts) == 1) and "\\" not in user and "$" not in user:
            return user, (tree.Literal(slash + rest), *parts[1:])
    return None, parts


def _under_unknown_home(word: tree.WrittenWord, reading: _Reading) -> Word:
    if reading.has_pattern or reading.kind is Kind.MULTI:
        return Word(Kind.MULTI, "*", word.source)
    tail = reading.pieces[0] if word.unquoted else ""
    return Word(Kind.SINGLE, f"*{tail}" if len(tail) > 1 and "\\" not in tail else "*", word.source)


def _value(text: str) -> str:
    return reassemble(unescape(text).replace(_QUOTE, ""))
