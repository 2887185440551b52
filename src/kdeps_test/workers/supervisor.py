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
from kdeps_test.secrets.known import Secrets
from kdeps_test.suites import (
    Event,
    Finished,
    Found,
    Inputs,
    Job,
    Observed,
    Planned,
    Progress,
    Reached,
    Secret,
    Starting,
    Temporary,
)
from kdeps_test.workers.process import Worker, require_fork
from kdeps_test.workers.task import Ended, run_job

# How long a worker has, past a case's timeout, to stop the work by itself.
GRACE_SECONDS = 3.0


class Execution:
    def __init__(self, found: Found, job: Job, secrets: Secrets, tell: Callable[[str], None], debug: bool) -> None:
        """`tell` masks a line and shows it to the person who waits."""
        self.kind = found.kind
        self.job = job
        policy = str(job.policy) if job.policy else None
        self.suite = Suite(job.kind, job.file.name, str(job.file), policy, started=time.time())
        self.suite.is_shared = found.is_shared
        self.finished: list[Case] = []
        self.inputs = {found.file, found.subject}  # the files that the suite read
        self.observed: list[object] = []
        self.filtered_out: tuple[str, ...] = ()
        self.planned = self.done = self.had_children = False
        self.worker: Worker | None = None
        self.deadline = math.inf
        self._secrets = secrets
        self._tell = tell
        self._debug_log = job.scratch.with_suffix(".log") if debug else None
        self._is_started = False
        self._running: Starting | None = None
        self._running_since = 0.0
        self._temporary: list[Path] = []
        if variables := job.settings and job.settings.get("env"):
            secrets.add_variables({str(name): node.text for name, node in variables.children()})
        try:
            if found.error:
                raise found.error
            if self.kind.runs_checkout_code:
                require_fork()
        except InputError as error:
            self._add_case(error.as_case(self.suite.file))
            self.done = True

    def start(self) -> None:
        """Start the suite in a worker."""
        self._begin()
        self.worker = Worker(self.kind, self.job, self._debug_log)

    def run_here(self) -> None:
        """Run the whole suite in this process, for want of `fork`. It must then keep its own time limits."""
        self._begin()
        self._end(run_job(self.kind, self.job, self._handle))

    def _begin(self) -> None:
        self.job.scratch.mkdir()
        self.suite.started = time.time()
        self._is_started = True

    def read(self) -> None:
        assert self.worker
        for message in self.worker.receive():
            if message is None:
                self._lose_worker(timed_out=False)
            elif isinstance(message, Ended):
                self._stop_worker(sweep=message.had_children)
                self._end(message)
            else:
                self._handle(message)

    def check_deadline(self) -> None:
        if time.monotonic() >= self.deadline:
            self._lose_worker(timed_out=True)

    def cancel(self) -> None:
        if self.done or not self._is_started:
            return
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
            case Finished(position=position, case=case):
                self.suite.cases[position] = case
                self.finished.append(case)
                self._running, self.deadline = None, math.inf
            case Starting():
                self._running, self._running_since = event, time.monotonic()
                self.deadline = self._running_since + event.timeout + GRACE_SECONDS
            case Planned(suite=suite, filtered_out=filtered_out) if not self.planned:
                findings = self.suite.findings + suite.findings
                self.suite = replace(
                    suite, findings=findings, started=self.suite.started, is_shared=self.suite.is_shared
                )
                self.planned, self.filtered_out = True, filtered_out
            case Finding():
                self.suite.findings.append(event)
            case Reached(coverage=coverage, graph=graph):
                self.suite.coverage, self.suite.graph = coverage, graph
            case Inputs(paths):
                self.inputs.update(paths)
            case Observed(observed):
                self.observed.append(observed)
            case Secret(value):
                self._secrets.add(value, even_if_stock=True)  # the worker tells only of those that count
            case Temporary(path):
                self._temporary.append(path)
            case Progress(message):
                self._tell(message)

    def _end(self, ended: Ended) -> None:
        if ended.error and self._running:
            self._settle_running("error", ended.error.message, ended.error.help)
        elif ended.error:
            self._add_case(replace(ended.error.as_case(self.suite.file), invalid=not ended.crashed))
        self.done = True

    def _lose_worker(self, timed_out: bool) -> None:
        code = self._stop_worker(sweep=True)
        cause = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with status {code}"
        message, advice = f"the process that ran this suite {cause}", "it may have run out of memory"
        running = self._running
        if running is None:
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
            self.worker = Worker(self.kind, self.job._replace(first_case=running.position + 1), self._debug_log)

    def _stop_worker(self, sweep: bool) -> int:
        assert self.worker
        worker, self.worker, self.deadline = self.worker, None, math.inf
        self.had_children |= sweep
        code = worker.stop(sweep)
        while self._temporary:
            with suppress(OSError):
                self._temporary.pop().unlink()
        self._show_debug_log()
        return code

    def _show_debug_log(self) -> None:
        """Only now, when the worker has told of all its secrets."""
        if self._debug_log is None or not self._debug_log.exists():
            return
        if text := self._debug_log.read_text(encoding="utf-8", errors="replace").rstrip():
            self._tell(f"the worker for {self.job.file} printed:\n{text}")
        self._debug_log.unlink()

    def _settle_running(self, status: Status, message: str, advice: str = "") -> Case:
        assert self._running
        position, seconds = self._running.position, time.monotonic() - self._running_since
        case = replace(self.suite.cases[position], status=status, message=message, help=advice, seconds=seconds)
        self._handle(Finished(position, case))
        return case

    def _add_case(self, case: Case) -> None:
        self.suite.cases.append(case)
        self.finished.append(case)
