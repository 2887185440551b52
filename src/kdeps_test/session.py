"""A whole run: the selected suites, then the gates and the verdict."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from pathlib import Path

from kdeps_test.config.ignores import Ignores
from kdeps_test.config.options import Options
from kdeps_test.discovery.narrowing import narrowing_notices
from kdeps_test.discovery.plan import Plan, plan_one, plan_run
from kdeps_test.discovery.selection import in_shard, is_wanted, paths_without_cases, refuse_if_privileged
from kdeps_test.gates import policy_names, thresholds
from kdeps_test.gates.event import Event
from kdeps_test.kinds import KINDS
from kdeps_test.name_filter import filter_texts
from kdeps_test.redaction import Presenter
from kdeps_test.results import Finding, Location, Observer, Run, Suite
from kdeps_test.suites import Found
from kdeps_test.workers.pool import Workers
from kdeps_test.workers.supervisor import Execution

NO_BASE = "none"


class Session:
    """Fills `run` as it goes, so that whatever ends it, there is something to report."""

    def __init__(self, root: Path, observer: Observer) -> None:
        self.root = root
        self.run = Run()
        self.presenter = Presenter(root)
        self.workers = Workers(self.presenter, observer.progress)
        self.inputs: set[Path] = set()  # the files that the run has read
        self.inputs_by_subject: dict[Path, set[Path]] = {}  # those of the suites of each policy or manifest
        self._observer = observer
        self._said: set[Finding] = set()
        self._filtered_out: dict[str, tuple[str, ...]] = {}

    def run_all(self, flags: Options, subjects: Collection[Path] | None = None) -> None:
        """`run`: find the suites, and run those of this shard; with `subjects`, only those that test these files."""
        plan = plan_run(flags, self.root, Path.cwd())
        options, ignores = plan.options, self._start(plan)
        self.run.shard = options.shard
        # One job serves both pushes and pull requests, so on GitHub a log may go unused.
        if options.audit_log and not options.base and not Event.of_job().name:
            message = "audit-log measures a change, so it needs base; or use `policy diff OLD NEW --audit-log FILE`"
            self.run.findings.append(Finding("error", "usage", message))
            return
        wanted = [suite for suite in plan.suites if is_wanted(suite.kind, options)]
        ours = [suite for suite in wanted if in_shard(suite.subject, self.root, options.shard)]
        if subjects is not None:
            ours = [suite for suite in ours if suite.subject in subjects]
        self._observer.suites_found(len(ours))
        # Policies are judged before any code from the checkout runs and could change them.
        self._run_suites(plan, ignores, [suite for suite in ours if not suite.kind.runs_checkout_code])
        self.run.findings += ignores.not_silenced(policy_names.shared_names(plan, self.run.suites, self.root))
        self._mutate(plan, ignores)
        self._compare_with_base(plan)
        with_code = [refuse_if_privileged(suite, options) for suite in ours if suite.kind.runs_checkout_code]
        self._run_suites(plan, ignores, with_code)
        # An empty shard is no failure, unless the settings, which a pull request can edit, made it so.
        is_part = "shard" in flags.given or subjects is not None
        self._conclude(plan, ignores, may_be_empty=is_part and len(ours) < len(wanted))

    def run_one(self, suite: Found, flags: Options) -> None:
        """`workflow test` or `policy test`."""
        plan = plan_one(suite, flags)
        ignores = self._start(plan)
        self._run_suites(plan, ignores, [suite])
        self._mutate(plan, ignores)
        self._conclude(plan, ignores)

    def _start(self, plan: Plan) -> Ignores:
        self.inputs.update(settings.path for settings in plan.settings.files())
        return Ignores(plan.settings)

    def _run_suites(self, plan: Plan, ignores: Ignores, suites: list[Found]) -> None:
        for kind in KINDS:
            of_kind = [suite for suite in suites if suite.kind is kind]
            self.workers.run(plan, of_kind, self._observer, partial(self._keep, plan, ignores))

    def _keep(self, plan: Plan, ignores: Ignores, execution: Execution) -> None:
        suite = execution.suite
        if not suite.cases and not plan.options.filter:
            suite.findings.append(_untested(suite))
        # A policy with two suites is linted twice, and so is a workflow whose worker was replaced.
        fresh = [finding for finding in dict.fromkeys(suite.findings) if finding not in self._said]
        self._said.update(finding for finding in fresh if finding.location)
        suite.findings = ignores.not_silenced(fresh)
        self.run.suites.append(suite)
        self.inputs |= execution.inputs
        self.inputs_by_subject.setdefault(execution.job.policy or execution.job.file, set()).update(execution.inputs)
        self._filtered_out[suite.file] = execution.filtered_out

    def _compare_with_base(self, plan: Plan) -> None:
        event, base = Event.of_job(), plan.options.base
        if base == NO_BASE or not (base or event.proposes_change):
            return
        from kdeps_test.gates import revision  # noqa: PLC0415 - slow to import, and a run at a desk seldom compares

        revision.judge(self.run, plan, event, self.root, self.workers, self.presenter.secrets)

    def _mutate(self, plan: Plan, ignores: Ignores) -> None:
        if plan.options.mutate:
            for kind in KINDS:
                self.run.findings += ignores.not_silenced(kind.mutate(plan, self.run.suites))

    def _conclude(self, plan: Plan, ignores: Ignores, may_be_empty: bool = False) -> None:
        run, options = self.run, plan.options
        run.findings += paths_without_cases(plan, run.suites)
        run.findings += plan.settings.nested_options([Path(suite.file) for suite in run.suites], plan.searched)
        run.findings += ignores.unknown_codes(self.inputs)
        run.findings += narrowing_notices(plan, self.root, self._filtered_out)
        thresholds.pool_coverage(run)
        if options.min_coverage is not None:
            run.findings += thresholds.coverage_shortfalls(run, options.min_coverage)
        if options.strict:
            run.findings += thresholds.strict_failure(run)
        if not (may_be_empty or options.shard or run.exit_reasons()):
            run.findings += _texts_without_cases(run, options.filter)
        if not may_be_empty or run.totals().skipped:
            run.findings += thresholds.unproven(run, options.filter)


def _texts_without_cases(run: Run, name_filter: str) -> list[Finding]:
    """An error for each text of the filter that selects nothing, since the others would hide its misspelling."""
    idle = [text for text in filter_texts(name_filter) if not any(text in case.name for case in run.cases())]
    return [Finding("error", "no-cases", f'no case has "{text}" in its name', help="check the filter") for text in idle]


def _untested(suite: Suite) -> Finding:
    advice = "`kdeps-test init` writes starter cases"
    return Finding("warning", "untested", f"this {suite.kind} has no cases", Location(suite.file), advice)
