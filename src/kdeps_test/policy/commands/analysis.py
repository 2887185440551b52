"""What the analysis of a command line reports. Nothing here depends on a policy."""

from enum import Enum, IntEnum
from typing import NamedTuple

from kdeps_test.policy.platforms.interface import RefusedPath


class Refusal(Exception):
    """The line cannot be analysed. The message says why, and names the limit if there is one."""

    rule: str


class TooLarge(Refusal):
    rule = "error.commandTooLarge"


class Unparseable(Refusal):
    rule = "error.unparseable"


class TooComplex(Refusal):
    rule = "error.tooComplex"


class OverBudget(Refusal):
    """The line passes a limit of ours. CyberBoar has no such limit, and works on until its deadline."""

    rule = "error.deadline"


class Kind(IntEnum):
    """How much is known of a word, most certain first."""

    FIXED = 0  # one argument of known value
    SINGLE = 1  # one argument of unknown value
    GLOB = 2  # any number of arguments that fit a known pattern
    MULTI = 3  # any number of unknown arguments


class Word(NamedTuple):
    """One word of an argument vector.

    `text` is the value of a fixed word, and a glob of the possible values of any other: `*` if nothing is known.
    `source` is the word as written; it is empty for one that a wrapper supplies.
    `shape` is the known text around the unknown parts: `/proc/$p/environ` has ("/proc/", "/environ"), and
    `$d/x` has ("", "/x"). It is empty for a word without a shape.
    """

    kind: Kind
    text: str
    source: str = ""
    shape: tuple[str, ...] = ()

    @property
    def fixed(self) -> bool:
        return self.kind is Kind.FIXED

    @property
    def value(self) -> str:
        """The text of a fixed word; empty for any other."""
        return self.text if self.kind is Kind.FIXED else ""

    @property
    def spread(self) -> bool:
        """Whether it may stand for no argument, or for several."""
        return self.kind >= Kind.GLOB


def fixed_word(text: str) -> Word:
    return Word(Kind.FIXED, text, text)


Layer = tuple[Word, ...]

ANY_WORDS = Word(Kind.MULTI, "*")
ANY_WORD = Word(Kind.SINGLE, "*")
WILDCARD: Layer = (ANY_WORDS,)


class Command(NamedTuple):
    """A simple command: its words as written, then each vector that it launches, then perhaps `WILDCARD`.

    No layer is empty. `feeds` has the indexes, in `Analysis.commands`, of all the commands that its output can
    reach, directly or through others. `forms` counts the leading layers that are one and the same call: PowerShell's
    `gc x` is also `Get-Content x`. An allow list needs to cover only one of those.
    """

    layers: tuple[Layer, ...]
    feeds: frozenset[int]
    source: str
    forms: int = 1


class InlineCode(NamedTuple):
    """Text that becomes code, such as `bash -c`. It is analysed if its commands are among the line's."""

    construct: str
    analysed: bool


class HiddenEvaluation(NamedTuple):
    """A place where the shell may execute the content of a variable."""

    construct: str
    source: str


class Certainty(Enum):
    CERTAIN = "certain"
    TAIL = "tail"
    UNRESOLVED = "unresolved"
    REFUSED = "refused"  # denied under any policy, as a network path on Windows is
    DEVICE = "device"  # no file, as Git Bash's `/dev/null` is


class Access(IntEnum):
    MENTION = 0  # not opened
    LIST = 1  # opened
    RECURSIVE = 2  # opened, and descended into


class Reference(NamedTuple):
    """A path that the line may touch.

    `path` is canonical and uncleaned if certain, relative for a tail, and otherwise empty.
    `source` is the word or redirection that it came from, or the command that implies it.
    `alternatives` are further readings of the path. `shape` is that of the word, for an uncertain one.
    `repository` says that the path stands for the git work tree around it. `refusal` says why it is refused.
    """

    certainty: Certainty
    path: str
    access: Access
    source: str
    alternatives: tuple[str, ...] = ()
    shape: tuple[str, ...] = ()
    repository: bool = False
    refusal: RefusedPath | None = None

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, *self.alternatives)


class Analysis(NamedTuple):
    commands: tuple[Command, ...]
    inline_code: tuple[InlineCode, ...]
    hidden_evaluations: tuple[HiddenEvaluation, ...]
    references: tuple[Reference, ...]
