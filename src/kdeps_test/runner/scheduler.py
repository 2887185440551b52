"""Suites side by side, shown one after another, so the output is the same whatever the number of jobs."""

from __future__ import annotations

import gc
import selectors
import time
from collections import deque
from collections.abc import Callable, Sequence

from kdeps_test.results import Observer, Suite
from kdeps_test.runner.execution import Execution
from kdeps_test.runner.presenting import Presenter
from kdeps_test.runner.signals import uninterrupted
from kdeps_test.runner.worker import suite_module


class Scheduler:
    def __init__(self, jobs: int, observer: Observer, presenter: Presenter, keep: Callable[[Suite], None]) -> None:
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
        waiting = deque(execution for execution in executions if not execution.done)
        running: list[Execution] = []
        self._unshown.extend(executions)
        if waiting:
            module = suite_module(waiting[0].job.kind)
            if len(waiting) > 1:
                module.preload()
            gc.freeze()  # or each worker's collector would copy every page that it shares with us
        try:
            while self._unshown:
                with uninterrupted():  # so that no worker is forked but unknown, or known but reaped
                    while waiting and len(running) < self._jobs:
                        running.append(waiting.popleft())
                        running[-1].start()
                ready = _readable(running)
                with uninterrupted():
                    for execution in running:
                        execution.read() if execution in ready else execution.check_deadline()
                    running = [execution for execution in running if not execution.done]
                    self._show()
        finally:
            with uninterrupted():
                for execution in running:
                    execution.cancel()
                self._unshown = deque(execution for execution in self._unshown if execution.done)
                self._show()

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
            self._keep(execution.suite)
            self._observer.suite_finished(self._presenter.outline(execution.suite))
            self._unshown.popleft()
            self._heading, self._cases_shown = None, 0


def _readable(running: list[Execution]) -> list[Execution]:
    if not running:
        return []
    with selectors.PollSelector() as selector:
        for execution in running:
            assert execution.worker
            selector.register(execution.worker, selectors.EVENT_READ, execution)
        wait = min(execution.deadline for execution in running) - time.monotonic()
        return [key.data for key, _ in selector.select(max(0, min(wait, 60)))]
