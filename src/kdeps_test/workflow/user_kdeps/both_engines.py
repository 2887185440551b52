"""Run a suite on the user's kdeps and then on the built-in engine, and make an error of each difference."""

from __future__ import annotations

import math
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.results import Case, Note
from kdeps_test.suites import Emit, Event, Finished, Job, Planned, Progress, Reached, Secret, Starting, Temporary
from kdeps_test.workflow.cases.comparison import Difference, compare, without_ids_and_times
from kdeps_test.workflow.cases.observation import Observation
from kdeps_test.workflow.cases.running import CaseRun
from kdeps_test.workflow.outbound.varying import Varying
from kdeps_test.workflow.settings import SuiteSettings
from kdeps_test.workflow.user_kdeps.folder_copy import FolderCopy

Settle = Callable[[int, CaseRun], Case]  # given a case's position in the plan and its run, the result to report
RunOnOne = Callable[[Job, Emit, Settle], None]

_DIFFERENCES_SHOWN = 5
_ADVICE = (
    "trust kdeps' answer. Pin `edition` if the guess is not your version, and stub what answers differently each time; "
    "otherwise use `engine: kdeps` for this workflow"
)


def run_on_both(job: Job, emit: Emit, run_on_one: RunOnOne) -> None:
    """Raises `InputError` if kdeps cannot run the suite."""
    _Comparison(job, emit, run_on_one).run()


class _Comparison:
    """Each engine has a run of its own, with the set-up done anew, the stubs unused and the files as they were."""

    def __init__(self, job: Job, emit: Emit, run_on_one: RunOnOne) -> None:
        # One path serves both runs, since an answer may hold it.
        self._job = job._replace(scratch=Path(tempfile.mkdtemp(prefix="both-", dir=job.scratch)))
        self._copy = FolderCopy(job.file.parent, Path(tempfile.mkdtemp(prefix="copy-", dir=job.scratch)))
        self._emit = emit
        self._run_on_one = run_on_one
        self._varying = Varying(SuiteSettings.read(job.settings).vary)
        self._on_kdeps: dict[int, CaseRun] = {}
        self._unreported: set[int] = set()
        self._rendered: list[Path] = []  # the outputs of templates, which each run writes anew

    def run(self) -> None:
        self._run_on_one(self._job._replace(engine="kdeps"), self._emit_of_kdeps, self._remember)
        if not self._on_kdeps:
            return
        self._unreported = set(self._on_kdeps)
        self._clear_up()
        recordings = "auto" if self._job.recordings == "record" else self._job.recordings  # those just made
        folder = None if self._job.compat else self._copy.for_second_run(self._rendered)
        job = self._job._replace(engine="builtin", recordings=recordings, is_compared=True, folder=folder)
        try:
            self._run_on_one(job, self._emit_of_builtin, self._settle)
        except InputError as error:
            for position in sorted(self._unreported):
                self._emit(Finished(position, _unrunnable(self._on_kdeps[position].case, error)))

    def _clear_up(self) -> None:
        for path in self._rendered:
            with suppress(OSError):
                path.unlink()
        shutil.rmtree(self._job.scratch, ignore_errors=True)
        self._job.scratch.mkdir(exist_ok=True)

    def _remember(self, position: int, run: CaseRun) -> Case:
        self._on_kdeps.setdefault(position, run)  # recording runs the cases again, to try its file
        return run.case

    def _settle(self, position: int, builtin: CaseRun) -> Case:
        self._unreported.discard(position)
        kdeps = self._on_kdeps[position]
        was_not_recorded = self._job.recordings == "record" and kdeps.case.status != "passed"
        is_unanswered = any(seen.answer is None for seen in kdeps.observations)
        if was_not_recorded or (is_unanswered and kdeps.case.status == "error"):
            return kdeps.case
        differences = _differences(kdeps, builtin, self._compare)
        return _differing(kdeps.case, builtin.case, differences) if differences else kdeps.case

    def _compare(self, kdeps: Observation, builtin: Observation) -> list[Difference]:
        """A path is no difference for leading into the copy."""
        found = compare(kdeps, builtin, self._varying)
        return [each for each in found if not self._is_only_of_path(each)]

    def _is_only_of_path(self, difference: Difference) -> bool:
        second = self._copy.as_in_original(difference.second)
        return without_ids_and_times(difference.first) == without_ids_and_times(second)

    def _emit_of_kdeps(self, event: Event) -> None:
        if isinstance(event, Temporary):
            self._rendered.append(event.path)
        if isinstance(event, Planned):
            event = event._replace(suite=replace(event.suite, engine="both"))
        elif isinstance(event, Finished):
            event = Starting(event.position, math.inf, "")  # the verdict must wait, and so must the deadline
        self._emit(event)

    def _emit_of_builtin(self, event: Event) -> None:
        """The plan and the findings are known already. The built-in engine sees more of the coverage."""
        if isinstance(event, Finished | Reached | Secret | Starting | Temporary | Progress):
            self._emit(event)


def _differences(
    kdeps: CaseRun, builtin: CaseRun, compare_two: Callable[[Observation, Observation], list[Difference]]
) -> list[Difference]:
    """Those of the first request that has any, since the later ones may only follow from them."""
    pairs = list(zip(kdeps.observations, builtin.observations, strict=False))
    for number, (first, second) in enumerate(pairs, 1):
        found = compare_two(first, second)
        if found and second.answer is None:  # its calls may have been cut short too
            found = [replace(found[0], second=f"no answer: {builtin.case.message}")]
        if found and len(kdeps.observations) > 1:
            return [replace(each, subject=f"{each.subject}, in request {number}") for each in found]
        if found:
            return found
    if kdeps.case.status != builtin.case.status:  # an assertion on a header, say
        return [Difference("the verdict", _verdict(kdeps.case), _verdict(builtin.case))]
    return []


def _verdict(case: Case) -> str:
    return f"{case.status}: {case.message}" if case.message else case.status


def _differing(kdeps: Case, builtin: Case, differences: Sequence[Difference]) -> Case:
    lines = []
    for number, difference in enumerate(differences[:_DIFFERENCES_SHOWN]):
        lines.append(f"{'and in' if number else 'the engines differ in'} {difference.subject}")
        lines += [f"kdeps has {difference.first}", f"the built-in engine has {difference.second}"]
    if len(differences) > _DIFFERENCES_SHOWN:
        lines.append(f"and in {len(differences) - _DIFFERENCES_SHOWN} more places")
    notes = []
    for engine, case in (("kdeps", kdeps), ("the built-in engine", builtin)):
        notes.append(Note(f"on {engine}, the verdict is {_verdict(case)}"))
        if case.cause:
            notes.append(case.cause)
    case = Case(kdeps.name, kdeps.location, "error", kdeps.seconds, "\n".join(lines))
    return replace(case, notes=tuple(notes), help=_ADVICE, transcript=kdeps.transcript)


def _unrunnable(kdeps: Case, error: InputError) -> Case:
    return Case(
        kdeps.name,
        kdeps.location,
        "error",
        kdeps.seconds,
        "the engines differ: kdeps runs this workflow, and the built-in engine cannot",
        cause=Note(error.message, error.location),
        notes=(Note(f"on kdeps, the verdict is {_verdict(kdeps)}"),),
        help="use `engine: kdeps` for this workflow",
    )
