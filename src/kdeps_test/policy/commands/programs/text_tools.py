"""`awk` and `sed`, whose programs are harmless enough unless they run commands or name files."""

import re
from collections.abc import Callable
from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Kind, Word
from kdeps_test.policy.commands.escapes import byte, reassemble
from kdeps_test.policy.commands.options import Grammar, with_text
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation, by_name

_STREAMS = ("/dev/stdin", "/dev/stdout", "/dev/stderr", "-")

_AWK_RUNS = r"(?a)@load|\bsystem\s*\("
_AWK_TARGET = r'(?as)(?:>|getline\s*+(?:[A-Za-z_]\w*+\s*+)?<)\s*+(?="((?:[^"\\]+|\\.)*+)"|["A-Za-z_$(])'
_AWK_ESCAPE = r"(?s)\\([0-7]{1,3}|.)"
_AWK_LETTERS = {**dict(zip('\\"/abfnrtv', '\\"/\a\b\f\n\r\t\v', strict=True)), "\n": ""}


def _delimited(group: str) -> str:
    """The rest of a part of a sed command, up to the delimiter that the group has captured."""
    return rf"(?:\\.|(?!(?P={group}))[^\\\n])*+(?P={group})"


_SED_COMMAND = rf"""(?sx)
    [ \t\n;}}]*+
    (?:\Z | (?:[0-9$,~!+ \t] | /(?:\\.|[^/\\\n])*+/[IM]*+ | \\(?P<address>[^\n]){_delimited("address")})*+
        (?: [{{=dDgGhHnNpPxzF]
          | [lLqQ][0-9]*+
          | y(?P<y>[^\n]){_delimited("y")}{_delimited("y")}
          | s(?P<s>[^\n]){_delimited("s")}{_delimited("s")}[gpiImM0-9]*+
          | [rRwW](?P<path>[^\n]*+)
          | [aic\#](?:\\.?|[^\\\n])*+
          | [:btTv][^;\n]*+
    ))"""


def _awk_paths(text: str) -> list[str | None] | None:
    if re.search(_AWK_RUNS, text) or "|" in text.replace("||", ""):
        return None
    return [None if target[1] is None else _awk_string(target[1]) for target in re.finditer(_AWK_TARGET, text)]


def _awk_string(literal: str) -> str | None:
    pieces = re.split(_AWK_ESCAPE, literal)
    for index in range(1, len(pieces), 2):
        escape = pieces[index]
        if escape in _AWK_LETTERS:
            pieces[index] = _AWK_LETTERS[escape]
        elif escape[0] in "01234567" and 0 < int(escape, 8) <= 0xFF:
            pieces[index] = byte(int(escape, 8))
        else:
            return None
    return reassemble("".join(pieces))


def _sed_paths(text: str) -> list[str | None] | None:
    """The flags `w` and `e` of `s` need no rule of their own: they are read as the commands of those names."""
    paths: list[str | None] = []
    pattern, position = re.compile(_SED_COMMAND), 0
    while position < len(text):
        if not (command := pattern.match(text, position)):
            return None
        if command["path"]:
            paths.append(command["path"].strip())
        position = command.end()
    return paths


class _TextTool(NamedTuple):
    """A tool that takes a small program as text.

    `paths_in` lists the files that a program names, with None for an unknown one. It returns None for a program that
    may run anything. The other fields name the tool's options.
    """

    grammar: Grammar
    paths_in: Callable[[str], list[str | None] | None]
    text: str
    file: str
    loads: str = ""
    sandbox: str = ""

    def __call__(self, call: Invocation) -> None:
        reading = call.read(self.grammar)
        if reading.has(self.sandbox, exact=True):
            return
        texts = reading.values(self.text)
        if not texts and not reading.has(self.file, exact=True):
            texts = list(reading.operands[:1])
        if reading.has(self.loads):
            call.opaque("program")
            return
        embedded = []
        for text in texts:
            paths = self.paths_in(text.text) if text.fixed else None
            if paths is None:
                call.opaque("program")
                return
            embedded += [_path_word(path, text) for path in paths if path not in _STREAMS]
        call.effects.embedded += embedded


def _path_word(path: str | None, program: Word) -> Word:
    return Word(Kind.SINGLE, "*", program.source) if path is None else with_text(program, path)


PROGRAMS: dict[str, Handler] = by_name(
    {
        "awk gawk mawk nawk": _TextTool(
            Grammar(
                "FvfeilEZ", "field-separator assign file source include load exec", attached="dDLop", abbreviable=True
            ),
            _awk_paths,
            text="e source",
            file="f file E exec",
            loads="l load",
        ),
        "sed gsed": _TextTool(
            Grammar("efl", "expression file line-length", attached="i", abbreviable=True),
            _sed_paths,
            text="e expression",
            file="f file",
            sandbox="sandbox",
        ),
    }
)
