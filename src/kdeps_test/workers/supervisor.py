"""One suite from start to end: its worker's events become its result, and a lost worker is replaced."""

from __future__ import annotations

import math
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.results import Case, Finding, Location, Status, Suite
from kdeps_test.secrets.masks import Masks
from kdeps_test.suites import Event, Finished, Job, Planned, Progress, Reached, Secret, Starting, Temporary
from kdeps_test.workers.process import Ended, Worker

# How long a worker has, past a case's timeout, to stop the work by itself.
GRACE_SECONDS = 3.0


class Execution:
    def __init__(self, job: Job, masks: Masks, progress: Callable[[str], None], error: InputError | None) -> None:
        self.job = job
        policy = str(job.policy) if job.policy else None
        self.suite = Suite(job.kind, job.file.name, str(job.file), policy, started=time.time())
        self.finished: list[Case] = []
        self.planned = self.done = self.had_children = False
        self.worker: Worker | None = None
        self.deadline = math.inf
        self._masks = masks
        self._progress = progress
        self._running: Starting | None = None
        self._running_since = 0.0
        self._temporary: list[Path] = []
        if variables := job.settings and job.settings.get("env"):
            masks.add_variables({str(name): node.text for name, node in variables.children()})
        if error:
            self._add_case(error.as_case(self.suite.file))
            self.done = True

    def start(self, first_case: int = 0) -> None:
        self.job.scratch.mkdir(exist_ok=True)
        if first_case == 0:
            self.suite.started = time.time()
        self.worker = Worker(self.job._replace(first_case=first_case), self.job.scratch.name)

    def read(self) -> None:
        assert self.worker
        for message in self.worker.receive():
            if message is None:
                self._lose_worker(timed_out=False)
            elif isinstance(message, Ended):
                self._end(message)
            else:
                self._handle(message)

    def check_deadline(self) -> None:
        if time.monotonic() >= self.deadline:
            self._lose_worker(timed_out=True)

    def cancel(self) -> None:
        if self.worker:
            self._stop_worker(sweep=True)
            if self._running:
                self._settle_running("error", "the run was cancelled during this case")
            elif not self.planned:
                message = "the run was cancelled before this suite had started"
                self._add_case(Case("(run)", Location(self.suite.file), "error", message=message))
            self.done = True

    def _handle(self, event: Event) -> None:
        match event:
            case Finished(position, case):
                self.suite.cases[position] = case
                self.finished.append(case)
                self._running, self.deadline = None, math.inf
            case Starting():
                self._running, self._running_since = event, time.monotonic()
                self.deadline = self._running_since + event.timeout + GRACE_SECONDS
            case Planned(suite) if not self.planned:
                self.suite = replace(suite, findings=self.suite.findings + suite.findings, started=self.suite.started)
                self.planned = True
            case Finding():
                self.suite.findings.append(event)
            case Reached(coverage, graph):
                self.suite.coverage, self.suite.graph = coverage, graph
            case Secret(value):
                self._masks.add(value)
            case Temporary(path):
                self._temporary.append(path)
            case Progress(message):
                self._progress(message)

    def _end(self, ended: Ended) -> None:
        self._stop_worker(sweep=ended.had_children)
        if ended.error and self._running:
            self._settle_running("error", ended.error.message, ended.error.help)
        elif ended.error:
            self._add_case(replace(ended.error.as_case(self.suite.file), invalid=not ended.crashed))
        self.done = True

    def _lose_worker(self, timed_out: bool) -> None:
        code = self._stop_worker(sweep=True)
        cause = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with status {code}"
        message, advice = f"the process that ran this suite {cause}", "it may have run out of memory"
        if (running := self._running) is None:
            self._add_case(Case("(run)", Location(self.suite.file), "error", message=message, help=advice))
            self.done = True
            return
        if timed_out:
            case = self._settle_running("failed", running.timeout_message)
        else:
            case = self._settle_running("error", message, advice)
        if self.job.fail_fast or running.position + 1 == len(self.suite.cases):
            self.done = True
        else:
            message = f'the cases after "{case.name}" ran in a new process, without the memory of the earlier ones'
            self.suite.findings.append(Finding("warning", "memory-lost", message, case.location))
            self.start(running.position + 1)

    def _stop_worker(self, sweep: bool) -> int:
        assert self.worker
        worker, self.worker, self.deadline = self.worker, None, math.inf
        self.had_children |= sweep
        code = worker.stop(sweep)
        while self._temporary:
            with suppress(OSError):
                self._temporary.pop().unlink()
        return code

    def _settle_running(self, status: Status, message: str, advice: str = "") -> Case:
        assert self._running
        position, seconds = self._running.position, time.monotonic() - self._running_since
        case = replace(self.suite.cases[position], status=status, message=message, help=advice, seconds=seconds)
        self._handle(Finished(position, case))
        return case

    def _add_case(self, case: Case) -> None:
        self.suite.cases.append(case)
        self.finished.append(case)
