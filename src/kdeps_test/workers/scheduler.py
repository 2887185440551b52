"""Suites side by side, shown one after another, so the output is the same whatever the number of jobs."""

from __future__ import annotations

import gc
import select
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence

from kdeps_test.redaction import Presenter
from kdeps_test.results import Observer, Suite
from kdeps_test.system.signals import uninterrupted
from kdeps_test.workers.process import can_fork
from kdeps_test.workers.supervisor import Execution

# Waking for each event would cost more than a quick case does, so they may gather, unless a worker ends.
_GATHERING_SECONDS = 0.005


class Scheduler:
    def __init__(self, jobs: int, observer: Observer, presenter: Presenter, keep: Callable[[Execution], None]) -> None:
        """`keep` gets each suite that has ended, in order, before the observer does."""
        self._jobs = jobs
        self._observer = observer
        self._presenter = presenter
        self._keep = keep
        self._unshown: deque[Execution] = deque()
        self._heading: Suite | None = None
        self._cases_shown = 0

    def run(self, executions: Sequence[Execution]) -> None:
        """Run suites of one kind. If a signal ends this early, the suites that had started are still kept."""
        self._unshown.extend(executions)
        waiting = deque(execution for execution in executions if not execution.done)
        try:
            if can_fork():
                self._run_in_workers(waiting)
            else:
                self._run_here(waiting)
        finally:
            with uninterrupted():
                for execution in _readable([each for each in executions if each.worker], most_seconds=0):
                    execution.read()
                for execution in executions:
                    execution.cancel()
                self._unshown = deque(execution for execution in self._unshown if execution.done)
                self._show()

    def _run_here(self, waiting: Iterable[Execution]) -> None:
        for execution in waiting:
            execution.run_here()
            with uninterrupted():
                self._show()

    def _run_in_workers(self, waiting: deque[Execution]) -> None:
        if len(waiting) > 1:  # a lone worker imports for itself, which spares it copying our pages
            waiting[0].kind.preload()
        running: list[Execution] = []
        gc.freeze()  # or each worker's collector would copy every page that it shares with us
        try:
            while self._unshown:
                while waiting and len(running) < self._jobs:
                    with uninterrupted():  # so that no worker is forked but unknown, or known but reaped
                        running.append(waiting.popleft())
                        running[-1].start()
                ready = _readable(running)
                with uninterrupted():
                    for execution in running:
                        if execution in ready:
                            execution.read()
                        else:
                            execution.check_deadline()
                    running = [execution for execution in running if not execution.done]
                    self._show()
        finally:
            gc.unfreeze()

    def _show(self) -> None:
        while self._unshown and (self._unshown[0].planned or self._unshown[0].done):
            execution = self._unshown[0]
            if self._heading is None:
                self._heading = self._presenter.outline(execution.suite)
                self._observer.suite_started(self._heading)
            for case in execution.finished[self._cases_shown :]:
                self._observer.case_finished(self._heading, self._presenter.case(case))
            self._cases_shown = len(execution.finished)
            if not execution.done:
                return
            self._keep(execution)
            self._observer.suite_finished(self._presenter.outline(execution.suite))
            self._unshown.popleft()
            self._heading, self._cases_shown = None, 0


def _readable(running: list[Execution], most_seconds: float = 60) -> list[Execution]:
    if not running:
        return []
    by_pipe = {execution.worker.fileno(): execution for execution in running if execution.worker}
    seconds = min(execution.deadline for execution in running) - time.monotonic()
    _poll(by_pipe, select.POLLHUP, _GATHERING_SECONDS)
    return [by_pipe[pipe] for pipe in _poll(by_pipe, select.POLLIN, max(0, min(seconds, most_seconds)))]


def _poll(pipes: Iterable[int], event: int, seconds: float) -> list[int]:
    watched = select.poll()
    for pipe in pipes:
        watched.register(pipe, event)
    return [pipe for pipe, _ in watched.poll(1000 * seconds)]
