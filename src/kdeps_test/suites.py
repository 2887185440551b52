"""The one interface between the runner and the kinds of suite: `SuiteKind`, the job it gets and the events it sends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Protocol

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.sniffing import RawFile
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.name_filter import is_selected
from kdeps_test.results import Case, Finding, GraphNode, Kind, Suite, Target


class SuiteKind(Protocol):
    """All that the runner knows of policies or of workflows. `kinds.py` lists the kinds.

    Every run loads each kind's module, so a kind imports its engine only in `preload` and `run`.
    """

    name: Kind
    settings_section: str  # the key of kdeps-test.yaml under which its suites have their entries
    runs_checkout_code: bool  # then it needs a process of its own, and runs after the gates that read files

    def recognise(self, folder: Sequence[RawFile]) -> Iterable[Candidate]:
        """Its files among the YAML files and templates of one folder."""

    def recognise_named(self, file: RawFile, has_entry: bool) -> Candidate | None:
        """A file that the user named, which need not have the usual name. `has_entry`: the settings list it."""

    def companions(self, found: Sequence[Candidate], listed: Iterable[Path]) -> Iterable[Candidate]:
        """Files that are its own because of those found, or because the settings list them, whatever their text."""

    def suites(self, found: Sequence[Candidate], repository: Repository) -> list[Found]:
        """The suites that its files make."""

    def may_hold_cases(self, suite: Found) -> bool:
        """Whether the suite has cases, as far as can be told without loading it."""

    def entry_paths(self, file: Path) -> Sequence[Path]:
        """The paths under which the settings may list a suite's file."""

    def check_entry(self, path: Path, name: str, entry: Node) -> None:
        """Raise `InputError` if the path, which exists and is listed as `name`, can be no suite of this kind."""

    def preload(self) -> None:
        """Import what most suites need, before the workers are forked."""

    def run(self, job: Job, emit: Emit) -> None:
        """Run one suite. `InputError` means that it cannot load or start; any other exception is a crash of ours."""

    def compare(self, revisions: Revisions) -> Iterable[Finding]:
        """What became of its suites since the base revision. Each loosening is an error."""

    def mutate(self, plan: SuiteList, ran: Sequence[Suite]) -> Iterable[Finding]:
        """What could be taken from the subjects of these suites without any case noticing."""


@frozen
class Candidate:
    """A file that a kind has recognised as its own."""

    kind: SuiteKind
    path: Path
    is_policy: bool = False  # its cases are in another file
    is_part: bool = False  # it holds more cases of a suite that has another file
    error: InputError | None = None
    template: Path | None = None  # the `.j2` file that this one was rendered from


@frozen
class Found:
    """A suite that can be run, or that has an `error` to report instead."""

    kind: SuiteKind
    file: Path  # a manifest or a cases file; the policy itself when no cases file pairs with it
    policy: Path | None = None
    error: InputError | None = None
    is_shared: bool = False  # its cases file is for many policies, and makes a suite with each

    @property
    def subject(self) -> Path:
        """The file under test."""
        return self.policy or self.file

    @property
    def lacks_cases_file(self) -> bool:
        return self.file == self.policy


class Repository(Protocol):
    """What a kind may ask of discovery while it makes suites of its files."""

    root: Path

    def candidates_around(self, path: Path, kind: SuiteKind) -> list[Candidate]:
        """The kind's files in the whole repository that holds the path."""

    def entry(self, kind: SuiteKind, file: Path) -> Node | None:
        """The file's entry in the settings."""

    def listed_for(self, kind: SuiteKind, files: Iterable[Path]) -> list[Path]:
        """The paths that have an entry in the settings which apply to any of these files."""

    def excludes(self, file: Path) -> bool:
        """Whether `exclude` hides the file."""


class Entries(Protocol):
    def entry(self, kind: SuiteKind, file: Path) -> Node | None:
        """The file's entry in the settings."""


class SuiteList(Protocol):
    """The suites of one revision."""

    @property
    def suites(self) -> list[Found]: ...

    @property
    def settings(self) -> Entries: ...

    @property
    def left_out(self) -> Mapping[str, Sequence[Candidate]]:
        """The files that make no suite, by the key of the settings that hides them."""

    def policies(self) -> dict[Path, list[Found]]:
        """Each policy, with the suites that test it."""


@frozen
class Snapshot:
    """One revision of a suite, copied out of the checkout or the base with all the files that it may read."""

    suite: Found  # as it was found
    file: Path  # the copy of its file
    top: Path  # the folder of the copy that stands for the top of the repository
    checkout: Path  # the real top, which running the copy must leave alone
    settings: Node | None
    edition: str | None
    excluded: frozenset[Path]


@frozen
class RevisionRun:
    """One of the four runs that compare two revisions of a suite: the cases of one, against one."""

    then: Snapshot
    now: Snapshot
    takes_new_cases: bool
    runs_new_subject: bool
    token: str = field(repr=False)  # stands in for a missing API token, and is the same in all four


class Revisions(Protocol):
    """What a kind may ask while it compares the checkout ("now") with the base revision ("then")."""

    name: str  # of the base revision, for messages
    root: Path
    audit_log: str | None  # the path of CyberBoar's log, if one was given

    @property
    def then(self) -> SuiteList:
        """The base's suites, whose files are in a copy."""

    @property
    def now(self) -> SuiteList: ...

    def whole_base(self) -> SuiteList:
        """All the base's suites, whatever paths the run was given. Raises `InputError`."""

    def in_base(self, path: Path) -> Path:
        """The place in the base of a path in the checkout."""

    def in_checkout(self, path: Path) -> Path:
        """The place in the checkout of a path in the base or in a snapshot."""

    def is_in_base(self, path: Path) -> bool:
        """Whether this is a place in the base, and a file is there."""

    def is_in_shard(self, path: Path) -> bool:
        """Whether this run's shard is the one that reports on the file."""

    def touched_files(self) -> list[Path]:
        """Those that were added, edited or removed, by their places in the checkout."""

    def snapshots(
        self, old: Found, new: Found, folders_of: Callable[[Path], Iterable[Path]]
    ) -> tuple[Snapshot, Snapshot] | None:
        """Both revisions of a suite, unless neither its files nor its settings changed.

        `folders_of` gives the folders that a suite's file depends on besides its own.
        """

    def may_run(self, suite: Found) -> bool:
        """Whether the suite is sound as far as is known, and this job may run its code."""

    def observe(self, trials: Sequence[RevisionRun]) -> list[list[Any]]:
        """Run the trials in workers. Gives for each the values of its `Observed` events, and any `InputError`."""


class Job(NamedTuple):
    kind: Kind
    file: Path  # absolute: a workflow's manifest or package, or a cases file; the policy itself if it has none
    scratch: Path  # an empty folder for this suite alone, kept over a worker's restart and then removed
    shared: Path  # a folder that all the suites of the run share, for locks
    policy: Path | None = None
    settings: Node | None = None  # this suite's entry in the settings, already valid; paths are relative to its file
    compat: bool = False  # `workflow test` or `policy test`: none of the set-up that `run` adds
    name_filter: str = ""
    fail_fast: bool = False
    edition: str | None = None
    engine: str = "builtin"  # an `EngineName`
    kdeps_path: str | None = None
    folder: Path | None = None  # a workflow's working directory, if that is not its own folder
    is_compared: bool = False  # with a run on another engine, so that every outgoing request must be seen
    recordings: Literal["auto", "record", "replay", "off"] = "auto"
    download_models: bool = False
    base_url: str | None = None
    effects: bool = True  # if False, a case is stopped before it does anything outside our process
    is_named: bool = False  # the user named this very file, and not a folder that holds it
    excluded: frozenset[Path] = frozenset()  # the files that `exclude` hides, some of which may be parts of this suite
    first_case: int = 0  # the index in the plan to resume at, after a worker had to be killed
    overlay: Mapping[Path, str] = MappingProxyType({})  # texts that are read in place of these files
    verbose: bool = False  # each case gets a transcript
    trial: RevisionRun | None = None  # given if the suite is run only to be compared

    def filtered_out(self, names: Iterable[str]) -> tuple[str, ...]:
        """Those of the cases' names that the filter does not select."""
        return tuple(str(name) for name in names if not is_selected(name, self.name_filter))


class Planned(NamedTuple):
    """The suite loaded. Its cases are those that the filter selects, all still `skipped`."""

    suite: Suite
    filtered_out: tuple[str, ...] = ()  # the names of the other cases


class Starting(NamedTuple):
    """If the case has not finished soon after its timeout, the runner kills the worker."""

    position: int
    timeout: float
    timeout_message: str


class Finished(NamedTuple):
    position: int
    case: Case


class Reached(NamedTuple):
    """Sent after the last case."""

    coverage: list[Target]
    graph: list[GraphNode]


class Inputs(NamedTuple):
    """Files that the suite read. The worker sends this for all that are opened by `open_input`."""

    paths: tuple[Path, ...]


@frozen
class Secret:
    """A value to mask. Send it before anything that may hold it."""

    value: str = field(repr=False)


class Temporary(NamedTuple):
    """A file in the checkout that the runner removes when the suite ends, however it ends. Send it before writing."""

    path: Path


@frozen
class Observed:
    """Something that a trial saw. Only the suite's own kind reads it."""

    value: Any


class Progress(NamedTuple):
    """A line for the person who waits, such as a download's progress. No report keeps it."""

    message: str


Event = Planned | Starting | Finished | Reached | Finding | Inputs | Secret | Temporary | Observed | Progress
Emit = Callable[[Event], None]
