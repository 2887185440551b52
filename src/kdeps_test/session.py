"""A whole run: the selected suites, then the gates and the verdict."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from kdeps_test.config.ignores import audible
from kdeps_test.config.options import Options
from kdeps_test.config.settings import Settings, absolute
from kdeps_test.discovery.pairing import Found
from kdeps_test.discovery.plan import Layout, merged, survey
from kdeps_test.discovery.selection import Selection, in_share, trusted
from kdeps_test.gates import thresholds
from kdeps_test.redaction import Presenter
from kdeps_test.results import Finding, Location, Observer, Run, Suite
from kdeps_test.suites import Job
from kdeps_test.system import processes
from kdeps_test.system.signals import uninterrupted
from kdeps_test.workers.scheduler import Scheduler
from kdeps_test.workers.supervisor import Execution

_SHUTDOWN_SECONDS = 2.0


class Session:
    """Fills `run` as it goes, so that whatever ends it, there is something to report."""

    def __init__(self, root: Path, observer: Observer) -> None:
        self.root = root
        self.run = Run()
        self.presenter = Presenter(root)
        self._observer = observer
        self._said: set[Finding] = set()

    def run_all(self, given: Mapping[str, Any]) -> None:
        """`run`, with the options that flags or inputs gave."""
        layout = survey(given, self.root, Path.cwd())
        options, self.run.shard = layout.options, layout.options.shard
        wanted = [suite for suite in layout.found.suites if options.only in (None, suite.kind)]
        share = [trusted(suite, options) for suite in wanted if in_share(suite.subject, self.root, options.shard)]
        # Policies are judged before any code from the checkout runs and could change them.
        self.run_suites(layout, [suite for suite in share if suite.kind == "policy"])
        if options.base:
            from kdeps_test.gates import revision

            self.run.findings += revision.judge(given, layout, self.root)
            compared = options.only != "workflow" and not any(f.code == "no-base" for f in self.run.findings)
            self.run.base = options.base if compared else None
        self._mutate(layout)
        self.run_suites(layout, [suite for suite in share if suite.kind == "workflow"])
        # An empty share is no failure, unless the settings, which a pull request can edit, made it so.
        self._conclude(layout, may_be_empty="shard" in given and len(share) < len(wanted))

    def run_one(self, suite: Found, given: Mapping[str, Any]) -> None:
        """`workflow test` or `policy test`, which use settings and recordings only when asked to."""
        settings = Settings(absolute(given["settings"]) if "settings" in given else None)
        options = merged(given, settings, recordings="off", download_models=True)
        layout = Layout(options, settings, Selection([suite], {}))
        self.run_suites(layout, [suite], as_upstream=True)
        self._mutate(layout)
        self._conclude(layout)

    def run_suites(self, layout: Layout, suites: list[Found], as_upstream: bool = False) -> None:
        """Suites of one kind."""
        if not suites:
            return
        options, settings, _ = layout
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
                for number, suite in enumerate(suites)
            ]
            with processes.whole_run() as tag:
                try:
                    scheduler.run(executions)
                finally:
                    if any(execution.had_children for execution in executions):
                        with uninterrupted():
                            processes.stop(tag, grace=_SHUTDOWN_SECONDS)

    def _mutate(self, layout: Layout) -> None:
        if layout.options.mutate:
            from kdeps_test.gates import mutation

            self.run.findings += audible(mutation.judge(layout, self.run.suites), layout.settings)

    def _conclude(self, layout: Layout, may_be_empty: bool = False) -> None:
        run, (options, settings, found) = self.run, layout
        run.findings += found.barren_paths(run.suites, bool(options.filter))
        run.findings += audible(settings.warnings(), settings)
        thresholds.pool_coverage(run)
        if options.min_coverage is not None:
            run.findings += thresholds.coverage_shortfalls(run, options.min_coverage)
        if options.strict:
            run.findings += thresholds.strict_failure(run)
        if not may_be_empty or run.totals().skipped:
            run.findings += thresholds.unproven(run, options.filter)

    def _keep(self, suite: Suite, options: Options, settings: Settings) -> None:
        if not suite.cases and not options.filter:
            suite.findings.append(_untested(suite))
        # A policy with two suites is linted twice, and so is a workflow whose worker was replaced.
        fresh = [finding for finding in dict.fromkeys(suite.findings) if finding not in self._said]
        self._said.update(finding for finding in fresh if finding.location)
        suite.findings = audible(fresh, settings)
        self.run.suites.append(suite)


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
