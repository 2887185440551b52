"""A whole run: the selected suites, then the gates and the verdict."""

from __future__ import annotations

import os
import tempfile
from functools import partial
from pathlib import Path

from kdeps_test import processes
from kdeps_test.results import Finding, Location, Observer, Run, Suite
from kdeps_test.runner import git, verdict
from kdeps_test.runner.discovery import Found
from kdeps_test.runner.execution import Execution
from kdeps_test.runner.options import Options
from kdeps_test.runner.presenting import Presenter
from kdeps_test.runner.scheduler import Scheduler
from kdeps_test.runner.selection import Selection, select
from kdeps_test.runner.settings import Settings, absolute
from kdeps_test.runner.silencing import audible
from kdeps_test.suites import Job

_SELECTORS = ("paths", "policy", "cases")
_SHUTDOWN_SECONDS = 2.0


def find_root() -> Path:
    """What the paths in reports are relative to."""
    workspace = os.environ.get("GITHUB_WORKSPACE")
    return Path(workspace).resolve() if workspace else git.repository_of(Path.cwd()) or Path.cwd()


class Session:
    """Fills `run` as it goes, so that whatever ends it, there is something to report."""

    def __init__(self, root: Path, observer: Observer) -> None:
        self.root = root
        self.run = Run()
        self.presenter = Presenter(root)
        self._observer = observer
        self._said: set[Finding] = set()

    def run_all(self, given: dict[str, object]) -> None:
        """`run`, with the options that flags or inputs gave."""
        flags = Options.of(given)
        if flags.settings:
            settings = Settings(absolute(flags.settings))
        else:
            settings = Settings.find(Path.cwd(), self.root, flags.paths)
        options = _merged(given, settings)
        self.run.shard = options.shard
        selection = select(options, settings, self.root)
        self._run(selection, options, settings, as_upstream=False)
        # An empty share is no failure, unless the settings, which a pull request can edit, made it so.
        if not (flags.shard and selection.left_to_other_shards) or self.run.totals().skipped:
            self.run.findings += verdict.unproven(self.run, options.filter)

    def run_one(self, suite: Found, given: dict[str, object]) -> None:
        """`workflow test` or `policy test`, which use settings and recordings only when asked to."""
        flags = Options.of(given)
        settings = Settings(absolute(flags.settings) if flags.settings else None)
        options = _merged({"download-models": True, **given}, settings, recordings="off")
        self._run(Selection([suite], {}), options, settings, as_upstream=True)
        self.run.findings += verdict.unproven(self.run, options.filter)

    def _run(self, selection: Selection, options: Options, settings: Settings, as_upstream: bool) -> None:
        keep = partial(self._keep, options=options, settings=settings)
        scheduler = Scheduler(options.jobs or os.cpu_count() or 1, self._observer, self.presenter, keep)
        with tempfile.TemporaryDirectory(prefix="kdeps-test-", ignore_cleanup_errors=True) as scratch:
            executions = [
                Execution(
                    _job(suite, options, settings, Path(scratch, str(number)), as_upstream),
                    self.presenter.masks,
                    lambda message: self._observer.progress(self.presenter.text(message)),
                    suite.error,
                )
                for number, suite in enumerate(selection.suites)
            ]
            with processes.whole_run() as tag:
                try:
                    # Policies are judged before any code from the checkout runs and could change them.
                    scheduler.run([execution for execution in executions if execution.job.kind == "policy"])
                    scheduler.run([execution for execution in executions if execution.job.kind == "workflow"])
                finally:
                    if any(execution.had_children for execution in executions):
                        processes.stop(tag, grace=_SHUTDOWN_SECONDS)
        self.run.findings += selection.barren_paths(self.run.suites, bool(options.filter))
        self.run.findings += audible(settings.warnings(), settings)
        verdict.pool_coverage(self.run)
        if options.min_coverage is not None:
            self.run.findings += verdict.coverage_shortfalls(self.run, options.min_coverage)
        if options.strict:
            self.run.findings += verdict.strict_failure(self.run)

    def _keep(self, suite: Suite, options: Options, settings: Settings) -> None:
        if not suite.cases and not options.filter:
            suite.findings.append(_untested(suite))
        # A policy with two suites is linted twice, and so is a workflow whose worker was replaced.
        fresh = [finding for finding in dict.fromkeys(suite.findings) if finding not in self._said]
        self._said.update(finding for finding in fresh if finding.location)
        suite.findings = audible(fresh, settings)
        self.run.suites.append(suite)


def _merged(given: dict[str, object], settings: Settings, **defaults: object) -> Options:
    stored = settings.options()
    if any(name in given for name in _SELECTORS):
        stored = {name: value for name, value in stored.items() if name not in _SELECTORS}
    if "edition" not in given:
        stored.pop("edition", None)  # a suite's own entry comes between the flag and this
    return Options.of(defaults | stored | given)


def _job(suite: Found, options: Options, settings: Settings, scratch: Path, as_upstream: bool) -> Job:
    return Job(
        suite.kind,
        suite.file,
        scratch,
        shared=scratch.parent,
        policy=suite.policy,
        settings=settings.entry(suite.kind, suite.file),
        as_upstream=as_upstream,
        name_filter=options.filter,
        fail_fast=options.fail_fast,
        edition=options.edition or settings.edition(suite.file),
        recordings=options.recordings,
        download_models=options.download_models,
        base_url=options.base_url,
    )


def _untested(suite: Suite) -> Finding:
    advice = "`kdeps-test init` writes starter cases"
    return Finding("warning", "untested", f"this {suite.kind} has no cases", Location(suite.file), advice)
