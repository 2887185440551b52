"""All that a runner gives and a reporter takes.

Suites produce absolute paths and whole, unmasked texts. The runner masks secrets and makes paths
relative before a reporter sees them, and only then may a text be cut.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from enum import IntEnum
from operator import attrgetter
from typing import Annotated, Literal, NamedTuple, Protocol


class TextKind(IntEnum):
    """How a field's text is prepared for the reporters. A plain `str` is `TEXT`, and a `Literal` is `KEYWORD`."""

    TEXT = 0  # masked, and cut if it is long
    NAME = 1  # masked, except for a secret that is also an ordinary short word; never cut
    PATH = 2  # made relative to the root
    KEYWORD = 3  # a word of ours, which stays as it is
    WHOLE = 4  # masked, and never cut


Name = Annotated[str, TextKind.NAME]
FilePath = Annotated[str, TextKind.PATH]
Keyword = Annotated[str, TextKind.KEYWORD]
WholeText = Annotated[str, TextKind.WHOLE]

Kind = Literal["policy", "workflow"]
EngineName = Literal["builtin", "kdeps", "both"]
Status = Literal["passed", "failed", "error", "skipped"]
Level = Literal["error", "warning", "notice"]


class Location(NamedTuple):
    file: FilePath
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}".replace("\n", "\\n")


class Note(NamedTuple):
    """One piece of an explanation. Further lines of the message, such as a caret, keep their alignment."""

    message: str
    location: Location | None = None


@dataclass(frozen=True, slots=True)
class Change:
    """One edit of a policy or workflow since the base revision. The location of its finding is the changed line."""

    effect: Literal["loosens", "tightens", "informs"]  # stays `loosens` when allow-loosening passes it
    kind: Kind
    name: Name  # of the policy or workflow
    part: Name  # what was edited, with no position in it: `files.deny`, `metadata.name`, `route POST /orders`
    old: WholeText = ""  # empty if it is new; whole, since a long prompt may differ only at its end
    new: WholeText = ""  # empty if it is gone
    witness: str = ""  # an action or request that shows the effect: `read: services/api/.env`
    before: str = ""  # what became of the witness in the base: `deny`, `401`
    after: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        """What identical edits of different policies or workflows have in common."""
        return (self.effect, self.kind, self.part, self.old, self.new)


@dataclass(frozen=True, slots=True)
class Example:
    """One of the commonest actions that a rule newly decides."""

    action: str  # `command: git commit`
    calls: int
    case: str = ""  # an item of `tests:` that expects the new decision


@dataclass(frozen=True, slots=True)
class RuleImpact:
    """The logged calls or everyday actions that a change of a policy moves to one decision, through one rule."""

    decision: Keyword  # the new one
    effect: Literal["loosens", "tightens"]
    rule: Name
    pattern: str  # empty if the rule is the posture or a switch
    side: Literal["old", "new"]  # the policy that has the rule; the old one if the rule no longer holds the calls
    location: Location  # in the new policy
    calls: int
    examples: tuple[Example, ...]


class Finding(NamedTuple):
    """Something to say that is not the verdict of a case. An error fails the run."""

    level: Level
    code: Keyword
    message: str
    location: Location | None = None
    help: str = ""
    gate: Keyword = ""  # the option that asked for this check: base, mutate or min-coverage
    snippet: str = ""  # YAML that the user can paste
    change: Change | None = None  # the edit that it is about, when revisions were compared
    impact: RuleImpact | None = None  # the real work that it is about


class Target(NamedTuple):
    """Something that cases can reach: a rule, route, method, resource or one outcome of a check."""

    kind: Keyword
    name: Name
    location: Location
    reached: bool


class GraphNode(NamedTuple):
    """A resource in a workflow's DAG, and what became of it over all the cases."""

    id: Name
    requires: tuple[Name, ...]
    state: Literal["ran", "failed", "never-ran"]


@dataclass(frozen=True, slots=True)
class Runs:
    """How a repeated case fared. It passes if the share of passing runs reaches the threshold."""

    passed: int
    total: int
    threshold: float


@dataclass(frozen=True, slots=True)
class Review:
    """What one judge said of the answer in one run."""

    judge: Name
    verdict: Literal["approved", "rejected", "unreadable"]
    feedback: str
    run: int = 1


class Passage(NamedTuple):
    """One part of what a case did, such as its request or a resource's output."""

    label: Keyword
    text: WholeText


@dataclass(slots=True)
class Case:
    name: Name
    location: Location  # of the case; after a failure, of the assertion that failed
    status: Status = "skipped"
    seconds: float = 0.0
    message: str = ""  # one line, in the real tool's words where it has some
    expected: str | None = None
    actual: str | None = None
    expected_type: Keyword | None = None
    actual_type: Keyword | None = None
    rule: Name | None = None
    http_status: int | None = None
    body: str | None = None
    cause: Note | None = None
    notes: tuple[Note, ...] = ()
    help: str = ""
    invalid: bool = False  # stands for a file that could not load, or a suite that could not start
    also_failed: tuple[Note, ...] = ()  # the other failing checks of a scenario's step
    runs: Runs | None = None  # None unless the case is repeated
    reviews: tuple[Review, ...] = ()
    diff: str = ""  # from a large `expected` to `actual`; made after they are masked and before they are cut
    transcript: tuple[Passage, ...] = ()  # only in a verbose run, and only for the console

    @property
    def fault(self) -> str:
        """Why it makes the run fail; empty if it does not."""
        if self.invalid:
            return "invalid"
        return {"failed": "mismatch", "error": "error"}.get(self.status, "")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """By position, which is several times quicker to copy and to send from a worker."""
        return Case, _CASE_FIELDS(self)


_CASE_FIELDS = attrgetter(*(declared.name for declared in fields(Case)))


@dataclass(slots=True)
class Suite:
    kind: Kind
    name: Name
    file: FilePath
    policy: FilePath | None = None
    edition: Keyword | None = None
    engine: Keyword | None = None  # an `EngineName`; None for a policy, and under base-url
    kdeps_version: Name | None = None  # of the user's own kdeps, if that ran and told it
    follows: Keyword | None = None  # the CyberBoar version whose decisions a policy suite gives
    upstreams: tuple[Keyword, ...] = ()  # of recorded, replayed, stubbed, direct-calls-unchecked; or live (base-url)
    cases: list[Case] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    coverage: list[Target] = field(default_factory=list)
    graph: list[GraphNode] = field(default_factory=list)
    started: float = 0.0  # seconds since the epoch
    is_shared: bool = False  # its cases file also runs against other policies

    @property
    def title(self) -> str:
        """What tells it from every other suite, in whichever shard it runs."""
        return f"{self.file} against {self.policy}" if self.is_shared and self.policy else self.file


class Shard(NamedTuple):
    number: int
    total: int

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"


class Totals(NamedTuple):
    passed: int
    failed: int
    errors: int
    skipped: int
    warnings: int


@dataclass(slots=True)
class Run:
    suites: list[Suite] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # those that belong to no one suite
    base: Name | None = None  # the revision that the policies were compared with
    shard: Shard | None = None
    touched: tuple[FilePath, ...] | None = None  # the files that differ from the base, if that is known

    def cases(self) -> Iterator[Case]:
        return (case for suite in self.suites for case in suite.cases)

    def all_findings(self) -> list[Finding]:
        return [finding for suite in self.suites for finding in suite.findings] + self.findings

    def totals(self) -> Totals:
        count = Counter(case.status for case in self.cases())
        warnings = sum(finding.level == "warning" for finding in self.all_findings())
        return Totals(count["passed"], count["failed"], count["error"], count["skipped"], warnings)

    def exit_reasons(self) -> list[str]:
        reasons = [case.fault for case in self.cases() if case.fault]
        reasons += [finding.gate or finding.code for finding in self.all_findings() if finding.level == "error"]
        return list(dict.fromkeys(reasons))

    def exit_code(self) -> int:
        reasons = self.exit_reasons()
        if "usage" in reasons:
            return 2
        return 1 if reasons else 0


class Observer(Protocol):
    """Sees the suites as they run, one after another and in the order of the reports."""

    def suites_found(self, count: int) -> None: ...
    def suite_started(self, suite: Suite) -> None: ...
    def case_finished(self, suite: Suite, case: Case) -> None: ...
    def suite_finished(self, suite: Suite) -> None: ...
    def progress(self, message: str) -> None: ...


def numbered(names: Iterable[str]) -> list[str]:
    """The names made unique, since both tools allow two cases of one name: `a`, `a (2)`."""
    uses: Counter[str] = Counter()
    unique: dict[str, None] = {}
    for name in names:
        uses[name] += 1
        candidate = name if uses[name] == 1 else f"{name} ({uses[name]})"
        while candidate in unique:
            uses[name] += 1
            candidate = f"{name} ({uses[name]})"
        unique[candidate] = None
    return list(unique)
