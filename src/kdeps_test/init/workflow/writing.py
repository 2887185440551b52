"""Giving one workflow its starter cases. Nothing is written until all is known."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from http import HTTPStatus

from kdeps_test.codes import ABOUT_THE_EDITION
from kdeps_test.config.settings import Settings
from kdeps_test.discovery.plan import Plan
from kdeps_test.documents.watching import watched
from kdeps_test.errors import InputError
from kdeps_test.init import COMMENT
from kdeps_test.init.workflow import editing, needs, settings
from kdeps_test.init.workflow.requests import starters
from kdeps_test.init.workflow.trial import CANNOT_RUN, Tried
from kdeps_test.plurals import plural
from kdeps_test.redaction import Presenter
from kdeps_test.results import Finding, Location, Suite
from kdeps_test.suites import Event, Found, Secret
from kdeps_test.system import files
from kdeps_test.workers.pool import Workers
from kdeps_test.workflow.kind import WORKFLOW
from kdeps_test.workflow.scenarios.files import scenario_files
from kdeps_test.workflow.settings import SuiteSettings
from kdeps_test.workflow.validate import validate


class WorkflowStarter:
    def __init__(self, suite: Found, plan: Plan, workers: Workers, presenter: Presenter) -> None:
        """Loads the workflow, and raises `InputError` if it is invalid."""
        self._suite = suite
        self._plan = plan
        self._workers = workers
        self._presenter = presenter
        self._where = Location(str(suite.file))
        self._as_read = files.read_if_present(suite.file) or b""
        self._entry = plan.settings.entry(WORKFLOW, suite.file)
        self._workflow, self._lint = validate(
            suite.file, plan.settings.edition(WORKFLOW, suite.file), self._keep_secret
        )
        self._starters = starters(self._workflow)

    def _keep_secret(self, event: Event) -> None:
        if isinstance(event, Secret):
            self._presenter.secrets.add(event.value)

    def write(self) -> Iterator[Finding]:
        """Add the cases unless the workflow has some, and tell of each file written and what needs a look."""
        if self._workflow.cases or scenario_files(self._suite.file):
            return
        if self._workflow.manifest.parent != self._suite.file.parent:
            raise InputError("cases cannot be added to a package", self._where, "run init on its source")
        output = self._suite.file.with_name(self._suite.file.name.removesuffix(".j2"))
        if output.exists() and output.with_name(f"{output.name}.j2").exists():
            message = f"{output.name} is the output of a template, and adding cases to either would leave it stale"
            raise InputError(message, self._where, f"delete {output.name}, and run init again")
        if CANNOT_RUN.encode() in self._as_read:
            advice = "uncomment them once they can run, or remove them and run init again"
            yield Finding("warning", "commented-out", "this workflow's cases are commented out", self._where, advice)
            return
        tried, needs_stub = self._try()
        text = self._manifest_with([line for each in tried for line in each.lines()])
        yield from self._write_settings(needs_stub)
        files.replace_if_unchanged(self._suite.file, text.encode(), self._as_read)
        yield Finding(
            "notice", "written", (f"{plural(len(tried), 'case')} under `{self._workflow.keys.cases}:`"), self._where
        )
        yield from dict.fromkeys(warning for each in tried for warning in each.warnings(self._where))
        yield from needs.missing_connections(self._workflow, set(SuiteSettings.read(self._entry).env))

    def _manifest_with(self, cases: Sequence[str]) -> str:
        key = self._workflow.keys.cases
        # Over nothing but comments the key would be null, which later kdeps refuses to load.
        heading = f"# {key}:" if all(line.startswith("#") for line in cases) else f"{key}:"
        block = [*COMMENT, heading, *(f"  {line}" for line in cases)]
        return editing.with_cases(self._as_read.decode(), self._workflow.node, key, block)

    def _try(self) -> tuple[list[Tried], bool]:
        """What came of each starter, and whether a stub has to answer for the model."""
        tried = self._outcomes(self._run(self._plan.settings))
        if self._entry or not settings.reaches_a_chat(self._workflow) or not any(each.is_untried for each in tried):
            return tried, False
        edit = settings.edit_for(self._suite.file, self._plan.settings, settings.model_stub(self._workflow))
        if edit is None:
            return tried, False
        with watched({edit.path: edit.text}, lambda _: None):
            with_stub = Settings(edit.path)
        return self._outcomes(self._run(with_stub)), True

    def _run(self, suite_settings: Settings) -> Suite:
        cases = [line for starter in self._starters for line in starter.as_case(HTTPStatus.OK)]
        edition = self._workflow.edition.name
        options = replace(self._plan.options, filter="", fail_fast=False, recordings="off", edition=edition)
        plan = replace(self._plan, options=options, settings=suite_settings, effects=False)
        (ran,) = self._workers.results(plan, [self._suite], {self._suite.file: self._manifest_with(cases)})
        return ran

    def _outcomes(self, ran: Suite) -> list[Tried]:
        results = [self._presenter.case(case) for case in ran.cases]
        if len(results) < len(self._starters) or results[-1].invalid:  # the suite could not start
            results = [results[-1]] * len(self._starters)
        return [Tried(starter, result) for starter, result in zip(self._starters, results, strict=False)]

    def _write_settings(self, needs_stub: bool) -> Iterator[Finding]:
        guesses = [finding for finding in self._lint if finding.code in ABOUT_THE_EDITION]
        keys, said = [], []
        if guesses:
            keys += settings.pin(self._workflow)
            said.append(f"the edition {self._workflow.edition.name}, which is a guess")
        if needs_stub:
            keys += settings.model_stub(self._workflow)
            said.append("a stub that answers for the model")
        if not keys:
            return
        edit = settings.edit_for(self._suite.file, self._plan.settings, keys)
        if edit is None:
            yield guesses[0]  # it says how to pin the edition by hand
            return
        files.replace_if_unchanged(edit.path, edit.text.encode(), edit.as_read)
        yield Finding("notice", "written", "; ".join(said), Location(str(edit.path)))
