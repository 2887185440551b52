"""Runs the suites, waits for their files to change, and runs again those that did.

Nothing is watched while suites run, so what a run writes starts no other. An edit made meanwhile shows in the time of
its file.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from pathlib import Path

import watchfiles

from kdeps_test.config.options import Options
from kdeps_test.results import Run
from kdeps_test.session import Session
from kdeps_test.system.git import find_root
from kdeps_test.system.signals import Cancelled, cancel_on_signals, hold_signals
from kdeps_test.watch.changes import Changes, files_below

# Does some work in a new session, writes the reports and gives the exit code.
Publish = Callable[[Callable[[Session], None]], int]

_SETTLING_SECONDS = 1.0  # in which a run's files may still be written, such as a log of our own output
_MOST_UNBROKEN_RUNS = 3  # a set-up command that writes a script would otherwise keep the loop going
_TICK_MILLISECONDS = 100
_CLOCK_SLACK_SECONDS = 0.02  # the times of files lag behind the clock


class Watch:
    def __init__(self, flags: Options, publish: Publish, say: Callable[[str], None]) -> None:
        self._flags = flags
        self._publish = publish
        self._say = say
        self._changes = Changes(flags, find_root())
        self._failing: set[Path] = set()  # the subjects that did not pass when they last ran
        self._exit_code = 1  # of the last run
        self._was_cancelled = False
        self._seen_until = self._ended = time.time()  # when changes were last looked for, and when the last run ended
        self._unbroken_runs = 0  # those that followed each other for changes made during the one before

    def until_stopped(self) -> int:
        """Gives 0 if the last run passed, and so did each suite when it last ran."""
        subjects: set[Path] | None = None
        with suppress(Cancelled, KeyboardInterrupt):  # watchfiles turns any signal into the latter
            while True:
                self._run(subjects)
                if self._was_cancelled or self._exit_code == 2:
                    break
                cancel_on_signals()
                subjects = self._wait()
                hold_signals()
                self._say(f"\nRunning again: {'every suite' if subjects is None else _listed(subjects)}")
        return self._exit_code or int(bool(self._failing))

    def _run(self, subjects: set[Path] | None) -> None:
        sessions: list[Session] = []

        def work(session: Session) -> None:
            sessions.append(session)
            session.run_all(self._flags, subjects)

        self._exit_code = self._publish(work)
        hold_signals()  # a run ends by ignoring them
        self._ended = time.time()
        for session in sessions:
            self._was_cancelled = any(finding.code == "cancelled" for finding in session.run.findings)
            self._changes.note_inputs(session.inputs_by_subject)
            self._failing -= session.inputs_by_subject.keys()
            self._failing &= self._changes.outline.suites.keys()
            if self._failing:
                self._say(f"Still failing from an earlier run: {_listed(self._failing)}")
            self._failing |= _failing_subjects(session.run)

    def _wait(self) -> set[Path] | None:
        """Wait until there is something to run. None stands for every suite."""
        batches = watchfiles.watch(
            *self._changes.folders_to_watch(),
            rust_timeout=_TICK_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        with closing(batches):
            files = _changed_files(next(batches))  # from here on, no change is missed
            written = self._changes.modified_between(self._seen_until, self._ended)
            self._seen_until = time.time() - _CLOCK_SLACK_SECONDS
            files |= self._changes.modified_between(self._ended, time.time())
            edited = self._edited_meanwhile(written)
            subjects = self._changes.subjects_to_run((files - written) | edited)
            if subjects is None or subjects:
                return subjects
            self._unbroken_runs = 0
            self._say("Watching for changes. Press Ctrl-C to stop.")
            unsettled = written - edited
            settled = time.monotonic() + _SETTLING_SECONDS
            while True:
                files = _changed_files(next(batches))
                self._seen_until = time.time() - _CLOCK_SLACK_SECONDS
                if time.monotonic() < settled:
                    files = {file for file in files if file not in unsettled or self._changes.is_source(file)}
                subjects = self._changes.subjects_to_run(files) if files else set()
                if subjects is None or subjects:
                    return subjects

    def _edited_meanwhile(self, written: Collection[Path]) -> set[Path]:
        """Those of the files that changed during the last run that a person seems to have saved."""
        edited = set(filter(self._changes.is_source, written))
        self._unbroken_runs += 1
        if edited and self._unbroken_runs >= _MOST_UNBROKEN_RUNS:
            self._say(f"Not running again for {_listed(edited)}, which each run seems to write.")
            return set()
        return edited


def _changed_files(batch: Collection[tuple[watchfiles.Change, str]]) -> set[Path]:
    """List the files that a batch of events is about."""
    files: set[Path] = set()
    for change, name in batch:
        path = Path(name)
        if not path.is_dir():
            files.add(path)
        elif change == watchfiles.Change.added:
            # A folder is watched only from a moment after it appears, so its first files may raise no event.
            files.update(files_below(path))
    return files


def _failing_subjects(run: Run) -> set[Path]:
    failing = [suite for suite in run.suites if Run(suites=[suite]).exit_code()]
    return {Path(suite.policy or suite.file) for suite in failing}


def _listed(paths: Collection[Path]) -> str:
    return ", ".join(sorted(map(os.path.relpath, paths)))
