"""The command patterns of a policy: Bash text in which each word is a glob over one argument."""

import re

from kdeps_test.policy.bash.braces import expand_braces
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.bash.syntax.parser import RESERVED_WORDS, parse
from kdeps_test.policy.commands.analysis import Refusal
from kdeps_test.policy.commands.budget import Budget
from kdeps_test.policy.commands.escapes import unescape_quoted

_PLAIN_WORDS = re.compile(r"[\w.*-]+(?: [\w.*/=:-]+)*")
_MEMBER = r"(?:[^-\]\\]|\\.)"
_WELL_FORMED = rf"(?s)(?:[^\[\\]+|\\.|\[\^?+(?:{_MEMBER}(?:-{_MEMBER})?+)++\])*+"
_ESCAPES = str.maketrans({character: f"\\{character}" for character in "\\*?[]^-{},"})


class InvalidPattern(ValueError):
    pass


def read_pattern(pattern: str) -> tuple[tuple[str, ...], ...]:
    """The stages of a pattern, each with the globs of its words. What was quoted is escaped with backslashes."""
    words = pattern.split(" ")
    if _PLAIN_WORDS.fullmatch(pattern) and words[0] not in RESERVED_WORDS:
        return (tuple(words),)  # most patterns, at a tenth of the parser's cost
    try:
        statements = parse(pattern)
        if len(statements) != 1:
            raise InvalidPattern("a pattern is exactly one command or pipeline")
        statement = statements[0]
        if statement.negated or statement.background:
            raise InvalidPattern("a pattern cannot use `!` or `&`")
        command = statement.command
        return tuple(map(_stage, command.stages if isinstance(command, tree.Pipeline) else statements))
    except Refusal as refusal:
        raise InvalidPattern(str(refusal)) from None
    except RecursionError:
        raise InvalidPattern("the pattern is nested too deeply") from None


def _stage(statement: tree.Statement) -> tuple[str, ...]:
    call = statement.command
    if statement.redirects:
        raise InvalidPattern("a pattern cannot hold a redirection")
    if isinstance(call, tree.Chain):
        raise InvalidPattern("a pattern cannot use `&&` or `||`; write one pattern for each command")
    if not isinstance(call, tree.Call):
        raise InvalidPattern("a pattern must be a simple command, not a declaration or a compound command")
    if call.assignments:
        raise InvalidPattern("a pattern cannot start with an assignment")
    words = tuple(map(_word, call.words))
    if "/" in words[0]:
        raise InvalidPattern("a program is matched by its base name, so the first word cannot hold `/`")
    return words


def _word(word: tree.WrittenWord) -> str:
    glob = "".join(map(_glob, word.parts))
    if "{" in glob and expand_braces(glob, Budget()) != [glob]:
        raise InvalidPattern("a pattern cannot use brace expansion; write one pattern for each word, or quote it")
    if not re.fullmatch(_WELL_FORMED, glob):
        raise InvalidPattern(f"`{word.source}` is a malformed glob")
    return glob


def _glob(part: tree.Part) -> str:
    if isinstance(part, tree.Literal):
        return part.text
    if isinstance(part, tree.SingleQuoted) and not part.ansi:
        return part.text.translate(_ESCAPES)
    if isinstance(part, tree.DoubleQuoted) and not part.localised and not tree.has_expansion(part):
        text = "".join(inner.text for inner in part.parts if isinstance(inner, tree.Literal))
        return unescape_quoted(text).translate(_ESCAPES)
    raise InvalidPattern("a pattern cannot hold an expansion, a substitution, an extended glob, `$'...'` or `$\"...\"`")
