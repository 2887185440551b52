"""The way to have suites run. A run uses it for its own suites, and `init` or a gate for those that it tries."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from kdeps_test.discovery.plan import Plan
from kdeps_test.errors import InputError
from kdeps_test.redaction import Presenter
from kdeps_test.results import Case, Observer, Suite
from kdeps_test.suites import Found, Job, RevisionRun
from kdeps_test.system import processes
from kdeps_test.system.signals import uninterrupted
from kdeps_test.workers.scheduler import Scheduler
from kdeps_test.workers.supervisor import Execution

_SHUTDOWN_SECONDS = 2.0


class Workers:
    def __init__(self, presenter: Presenter, progress: Callable[[str], None]) -> None:
        """The presenter learns the suites' secrets. `progress` shows a line to the person who waits."""
        self._presenter = presenter
        self._progress = progress

    def results(self, plan: Plan, suites: Sequence[Found], overlay: Mapping[Path, str] | None = None) -> list[Suite]:
        """Run suites without showing them. The results are not masked yet."""
        ran: list[Suite] = []
        self.run(plan, suites, _Unwatched(), lambda execution: ran.append(execution.suite), overlay)
        return ran

    def run(
        self,
        plan: Plan,
        suites: Sequence[Found],
        observer: Observer,
        keep: Callable[[Execution], None],
        overlay: Mapping[Path, str] | None = None,
    ) -> None:
        """Run suites of one kind side by side. `keep` gets each that has ended, in order, before the observer."""
        self._run(plan, suites, observer, keep, [{"overlay": overlay or {}}] * len(suites))

    def observations(self, plan: Plan, trials: Sequence[RevisionRun]) -> list[list[Any]]:
        """Run trials of one kind. Gives what each observed, and then the errors that ended it."""
        observed: list[list[Any]] = []

        def keep(execution: Execution) -> None:
            faults = [case for case in execution.suite.cases if case.status == "error"]
            observed.append([*execution.observed, *(InputError(case.message, case.location) for case in faults)])

        suites = [trial.now.suite for trial in trials]
        self._run(
            plan,
            suites,
            _Unwatched(),
            keep,
            [{"trial": trial, "fail_fast": False, "verbose": False} for trial in trials],
        )
        return observed

    def _run(
        self,
        plan: Plan,
        suites: Sequence[Found],
        observer: Observer,
        keep: Callable[[Execution], None],
        job_fields: Sequence[Mapping[str, Any]],
    ) -> None:
        """`job_fields` has for each suite the fields of its job that the plan does not give."""
        if not suites:
            return
        scheduler = Scheduler(plan.options.jobs or os.cpu_count() or 1, observer, self._presenter, keep)
        with tempfile.TemporaryDirectory(prefix="kdeps-test-", ignore_cleanup_errors=True) as shared:
            executions = []
            for number, suite in enumerate(suites):
                job = _job(plan, suite, Path(shared, str(number)))._replace(**job_fields[number])
                executions.append(Execution(suite, job, self._presenter.secrets, self._tell, plan.options.debug))
            with processes.whole_run() as tag:
                try:
                    scheduler.run(executions)
                finally:
                    if any(execution.had_children for execution in executions):
                        with uninterrupted():
                            processes.stop(tag, grace=_SHUTDOWN_SECONDS)

    def _tell(self, message: str) -> None:
        self._progress(self._presenter.secrets.remove(message))


class _Unwatched:
    def suites_found(self, count: int) -> None: ...
    def suite_started(self, suite: Suite) -> None: ...
    def case_finished(self, suite: Suite, case: Case) -> None: ...
    def suite_finished(self, suite: Suite) -> None: ...
    def progress(self, message: str) -> None: ...


def _job(plan: Plan, suite: Found, scratch: Path) -> Job:
    options = plan.options
    return Job(
        kind=suite.kind.name,
        file=suite.file,
        scratch=scratch,
        shared=scratch.parent,
        policy=suite.policy,
        settings=plan.settings.entry(suite.kind, suite.file),
        compat=plan.compat,
        name_filter=options.filter,
        fail_fast=options.fail_fast,
        edition=options.edition or plan.settings.edition(suite.kind, suite.file),
        engine=options.engine or plan.settings.pinned("engine", suite.kind, suite.file) or "builtin",
        kdeps_path=options.kdeps_path,
        recordings=options.recordings,
        download_models=options.download_models,
        base_url=options.base_url,
        is_named=suite.file in plan.named,
        excluded=frozenset(hidden.path for hidden in plan.left_out.get("exclude", ())),
        effects=plan.effects,
        verbose=options.verbose,
    )
