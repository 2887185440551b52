"""`init`: from a repository without cases to a passing first run. Nothing that exists is overwritten."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path

from kdeps_test.config.options import Options
from kdeps_test.config.settings import FILE_NAME, Settings
from kdeps_test.discovery.plan import Plan, plan_run
from kdeps_test.documents.sniffing import RawFile
from kdeps_test.errors import InputError
from kdeps_test.init.policy import starter_cases
from kdeps_test.init.workflow import Starter, starters, with_cases
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.results import Case, Finding, Location, Suite
from kdeps_test.session import Session
from kdeps_test.suites import Found
from kdeps_test.system.signals import uninterrupted
from kdeps_test.workflow.kind import WORKFLOW
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.validate import validate

REVIEW = "Generated cases record today's behaviour, right or wrong, so they need a person's review."
_COMMENT = f"# Written by `kdeps-test init`.\n# {REVIEW}\n"
_CANNOT_RUN = "Cannot run yet:"
_STUBBED_MODEL = """\
# Written by `kdeps-test init`, so that the cases run without a model.
version: 1
workflows:
  .:
    stubs:
      - reply: An example reply.
"""
_GITHUB_WORKFLOW = """\
name: kdeps-test
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
permissions:
  contents: read
jobs:
  kdeps-test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/kdeps-test-action@v0
        with:
          base: ${{ github.event.pull_request.base.sha }}
          allow-loosening: ${{ contains(github.event.pull_request.labels.*.name, 'allow-loosening') }}
          mutate: true
"""


_Outcomes = list[tuple[Starter, Case]]


class _Unwatched:
    def suite_started(self, suite: Suite) -> None: ...
    def case_finished(self, suite: Suite, case: Case) -> None: ...
    def suite_finished(self, suite: Suite) -> None: ...
    def progress(self, message: str) -> None: ...


def initialise(start: Path, root: Path) -> Iterator[Finding]:
    """A notice for each file written, and an error for each that could not be."""
    layout = plan_run(Options().with_flags({"paths": (str(start),)}), root, root)
    if not layout.suites:
        advice = "init writes cases for a kdeps workflow.yaml or a CyberBoar policy that exists"
        raise InputError("no workflow or policy was found here", Location(str(start)), advice)
    for suite in layout.suites:
        try:
            if suite.error:
                raise suite.error
            if suite.kind is WORKFLOW:
                yield from _start_workflow(suite, layout, root)
            elif suite.file == suite.policy:
                yield _start_policy(suite.file)
        except InputError as error:
            yield Finding("error", "invalid", error.message, error.location, error.help)
    yield from _start_github(root)


def _start_policy(policy: Path) -> Finding:
    cases, file = starter_cases(load_policy(policy)), policy.with_name(f"{policy.stem}.tests.yaml")
    _create(file, f"{_COMMENT}tests:\n{''.join(cases)}")
    return Finding("notice", "written", f"{len(cases)} cases for {policy.name}", Location(str(file)))


def _start_workflow(suite: Found, layout: Plan, root: Path) -> Iterator[Finding]:
    workflow, _ = validate(suite.file, layout.settings.edition(WORKFLOW, suite.file))
    where = Location(str(suite.file))
    if workflow.cases:
        return
    if workflow.manifest.parent != suite.file.parent:
        raise InputError("cases cannot be added to a package", where, "run init on its source")
    if _CANNOT_RUN in RawFile(suite.file).text:
        advice = "uncomment them once they can run, or remove them and run init again"
        yield Finding("warning", "commented-out", "this workflow's cases are commented out", where, advice)
        return
    outcomes = _tried(workflow, suite, layout, root)
    settings = suite.file.with_name(FILE_NAME)
    may_stub = _failures(outcomes) and not settings.exists() and not layout.settings.entry(WORKFLOW, suite.file)
    if may_stub and _failures(stubbed := _tried_with_stub(workflow, suite, layout, root)) < _failures(outcomes):
        outcomes = stubbed
        _create(settings, _STUBBED_MODEL)
        yield Finding("notice", "written", "a stub that answers for the model", Location(str(settings)))
    items = [
        case.text(outcome.http_status) if outcome.status == "passed" else case.text(None, _remark(outcome))
        for case, outcome in outcomes
    ]
    _rewrite(suite.file, with_cases(workflow, suite.file.read_bytes().decode(), _COMMENT, items).encode())
    yield Finding("notice", "written", f"{len(items)} case(s) under `tests:`", where)
    yield from dict.fromkeys(_doubts(outcomes, where))


def _tried(workflow: Workflow, suite: Found, layout: Plan, root: Path) -> _Outcomes:
    """The starter cases, run without assertions to learn what the workflow answers today."""
    cases, original = starters(workflow), suite.file.read_bytes()
    unasserted = with_cases(workflow, original.decode(), "", [case.text(None) for case in cases])
    trial = Session(root, _Unwatched())
    try:
        _rewrite(suite.file, unasserted.encode())
        trial.run.suites = trial.workers.results(
            replace(layout, options=replace(layout.options, filter="", fail_fast=False)), [suite]
        )
    finally:
        _rewrite(suite.file, original)
    (ran,) = trial.presenter.run(trial.run).suites
    refusal = next((case for case in ran.cases if case.invalid), None)
    return list(zip(cases, [refusal] * len(cases) if refusal else ran.cases, strict=False))


def _tried_with_stub(workflow: Workflow, suite: Found, layout: Plan, root: Path) -> _Outcomes:
    file = suite.file.with_name(FILE_NAME)
    _create(file, _STUBBED_MODEL)
    try:
        main = layout.settings.main
        settings = Settings(Path(main.root.file) if main else None, root)
        return _tried(workflow, suite, replace(layout, settings=settings), root)
    finally:
        file.unlink()


def _failures(outcomes: _Outcomes) -> int:
    return sum(outcome.status != "passed" for _, outcome in outcomes)


def _remark(outcome: Case) -> str:
    """It goes into the repository, so it does not name this machine's home folder."""
    return f"{_CANNOT_RUN} {outcome.message}".replace(f"{Path.home()}/", "~/")


def _doubts(outcomes: _Outcomes, where: Location) -> Iterator[Finding]:
    for case, outcome in outcomes:
        if outcome.status != "passed":
            yield Finding("warning", "commented-out", f"a case cannot run yet: {outcome.message}", where, outcome.help)
        elif (outcome.http_status or 0) >= HTTPStatus.BAD_REQUEST:
            message = f"{case.method} {case.path} answers {outcome.http_status}, and its case expects that"
            yield Finding("warning", "expects-failure", message, where, "give it a request that the workflow accepts")


def _start_github(root: Path) -> Iterator[Finding]:
    file = root / ".github/workflows/kdeps-test.yml"
    if not file.exists() and not any("kdeps-test" in RawFile(other).text for other in file.parent.glob("*.y*ml")):
        _create(file, _GITHUB_WORKFLOW)
        advice = "replace OWNER with the account that hosts kdeps-test-action"
        yield Finding("notice", "written", "a GitHub workflow", Location(str(file)), advice)


def _create(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise InputError(f"cannot create this file: {error.strerror}", Location(str(file))) from None


def _rewrite(file: Path, data: bytes) -> None:
    try:
        with uninterrupted():
            file.write_bytes(data)
    except OSError as error:
        raise InputError(f"cannot add cases to this file: {error.strerror}", Location(str(file))) from None
