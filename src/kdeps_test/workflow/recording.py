"""Record a suite: run it live, replay it from what was recorded, and only then replace the file."""

from __future__ import annotations

import gc
import math
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.results import Case, Finding, Location
from kdeps_test.suites import Emit, Event, Job, Progress, Secret, Starting, Temporary
from kdeps_test.system.files import read_if_present, replace_if_unchanged
from kdeps_test.system.memory import return_large_blocks
from kdeps_test.workflow.outbound.recorder import Credentials, Recorded, Recorder
from kdeps_test.workflow.outbound.recording_file import RECORDINGS, Entry, RecordingFile, dump
from kdeps_test.workflow.outbound.replay import IF_IT_VARIES, Miss, Replay
from kdeps_test.workflow.outbound.revising import keep_unchanged
from kdeps_test.workflow.outbound.varying import Varying
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.settings import SuiteSettings
from kdeps_test.workflow.start_up import open_runtime

RunCases = Callable[[Job, Runtime], list[Case]]

# The trial replay happens this much later, so that every field of a date or time has changed.
_SECONDS_LATER = 400 * 86_400 + 3_600 + 60 + 1
_NEEDS_NO_SECRET = (
    "a replay gives the workflow `_REDACTED_` for each credential and runs at a later date; "
    "stub any call whose exact reply the case needs, and make sure that the suite can run twice"
)


def record(job: Job, emit: Emit, run_cases: RunCases) -> None:
    """Run the cases live, and save the calls of those that pass. Raises `InputError` if they cannot be run."""
    return_large_blocks()
    _Recording(job, emit, run_cases).run()


@frozen
class _Failure:
    """A case that passed live, and not from its recordings."""

    case: Case
    miss: Miss | None


class _Recording:
    def __init__(self, job: Job, emit: Emit, run_cases: RunCases) -> None:
        self._job = job
        self._emit = emit
        self._run_cases = run_cases
        self._path = job.file.with_name(RECORDINGS)
        self._settings = SuiteSettings.read(job.settings)
        self._varying = Varying(self._settings.vary)
        self._rendered: list[Path] = []  # the outputs of templates, which each run writes anew

    def run(self) -> None:
        as_read = read_if_present(self._path)
        old, recorder, is_readable = self._read_old()
        with open_runtime(self._job, self._emit_live, recorder=recorder) as runtime:
            cases = self._run_cases(self._job, runtime)
        not_passed = {case.name for case in cases if case.status != "passed"}
        credentials = self._credentials(runtime)
        passed = [case.name for case in cases if case.name not in not_passed]
        try:
            new = {name: recorder.recorded(name, credentials) for name in passed}
        except InputError as error:
            self._report_refusal(error)
            return
        if runtime.has_run_children:  # they see the machine's clock, which can at least be in another second
            time.sleep(1 - time.time() % 1)
        del recorder, runtime  # they hold every reply, which may be large
        gc.collect()
        if any(case.status in ("failed", "error") for case in cases):
            self._warn_of_failures(saves_others=bool(new) and is_readable)
        is_whole = not (self._job.name_filter or not_passed)
        has_work = as_read is not None or any(recorded.entries for recorded in new.values())
        if not (new and has_work and (is_readable or is_whole)):
            return
        try:
            data = self._replayable_file(old, new, is_whole)
            if data != as_read:
                replace_if_unchanged(self._path, data, as_read)
        except InputError as error:
            self._report_refusal(error)

    def _report_refusal(self, error: InputError) -> None:
        self._emit(Finding("error", "not-recorded", error.message, error.location, error.help))

    def _read_old(self) -> tuple[RecordingFile, Recorder, bool]:
        """The old file, a recorder, and whether the file can be read. A whole run may replace a broken one."""
        try:
            old = RecordingFile.read(self._path)
            return old, Recorder(old, self._varying), True
        except InputError:
            if self._job.name_filter:
                raise
        nothing = RecordingFile(self._path)
        return nothing, Recorder(nothing, self._varying), False

    def _credentials(self, runtime: Runtime) -> Credentials:
        """What the settings and the manifest set is there on replay too, so it needs no stand-in."""
        variables = {name: value for name, value in runtime.given_environ.items() if name not in self._settings.env}
        variables = runtime.component_variables | variables
        environment = "\n".join([*runtime.environ.values(), *variables.values()])
        from_files = [secret for secret in runtime.outbound.declared_secrets if secret not in environment]
        return Credentials(runtime.secrets, variables, from_files)

    def _warn_of_failures(self, *, saves_others: bool) -> None:
        message = f"nothing was saved to {RECORDINGS}, because the suite did not pass"
        if saves_others:
            message = "the calls of the cases that did not pass were not recorded; any earlier recordings of them stay"
        advice = "fix those cases and record again"
        self._emit(Finding("warning", "not-recorded", message, Location(str(self._job.file)), advice))

    def _replayable_file(self, old: RecordingFile, new: Mapping[str, Recorded], is_whole: bool) -> bytes:
        """The new file, once the cases have passed from it. Raises `InputError` if they do not."""
        earlier = old.entries()
        cases: dict[str, list[Entry]] = {} if is_whole else dict(earlier)
        variables = {} if is_whole else dict(old.variables)
        for name, recorded in new.items():
            cases[name] = keep_unchanged(recorded.entries, earlier.get(name, ()))
            variables |= recorded.variables
        data = dump(variables, cases)
        failures = self._try_replay(data, new)
        # An old reply may no longer do: the case may now ask more of it, or a later request may quote the new one.
        outdated = [name for name in failures if cases[name] != new[name].entries]
        if outdated:
            data = dump(variables, cases | {name: new[name].entries for name in outdated})
            failures = self._try_replay(data, new)
        if failures:
            raise _refusal(list(failures.values()))
        return data

    def _try_replay(self, data: bytes, new: Mapping[str, Recorded]) -> dict[str, _Failure]:
        """Run the suite from these recordings, as a later run would. Gives the newly recorded cases that fail."""
        while self._rendered:
            with suppress(OSError):
                self._rendered.pop().unlink()
        try:
            replay = Replay(RecordingFile.parse(self._path, data), self._varying)
        except InputError as error:
            message = f"the new recordings were not saved, because they could not be read back: {error.message}"
            raise InputError(
                message, Location(str(self._job.file)), "stub the calls with the largest replies"
            ) from None
        if not any(recorded.entries for recorded in new.values()):
            return {}
        job = self._job._replace(scratch=Path(tempfile.mkdtemp(prefix="replay-", dir=self._job.scratch)))
        try:
            with open_runtime(job, self._emit_of_trial, replay=replay) as runtime:
                runtime.clock.skip(_SECONDS_LATER)
                cases = self._run_cases(job, runtime)
        except InputError as error:
            message = f"the new recordings were not saved, because the suite could not run again: {error.message}"
            raise InputError(message, error.location, "write the set-up so that it can run twice") from None
        finally:
            self._emit(Starting(0, math.inf, ""))  # no case is running, so the runner must hold no deadline
        failures = {}
        for case in cases:
            miss = replay.first_misses.get(case.name)
            depends_on_recordings = case.name in new and bool(new[case.name].entries or miss)
            if depends_on_recordings and case.status in ("failed", "error"):
                failures[case.name] = _Failure(case, miss)
        return failures

    def _emit_live(self, event: Event) -> None:
        if isinstance(event, Temporary):
            self._rendered.append(event.path)
        self._emit(event)

    def _emit_of_trial(self, event: Event) -> None:
        """The runner has the results of the live run, and hears only what it needs to watch and clean up."""
        if isinstance(event, Secret | Starting | Temporary | Progress):
            self._emit_live(event)


def _refusal(failures: Sequence[_Failure]) -> InputError:
    case, miss = failures[0].case, failures[0].miss
    others = f" and {len(failures) - 1} more" if len(failures) > 1 else ""
    message = f'the new recordings were not saved, because the case "{case.name}"{others} did not replay from them: '
    if miss:
        lines = [f"{miss.title} was not the same the second time", *miss.diff]
        return InputError(message + "\n".join(lines), miss.location or case.location, IF_IT_VARIES)
    return InputError(message + case.message, case.location, _NEEDS_NO_SECRET)
