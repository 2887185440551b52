"""`init`: from a repository without cases to a first run. It only adds files and lines, and has no other effect."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from kdeps_test.config.options import Options
from kdeps_test.discovery.plan import Plan, plan_run
from kdeps_test.documents.sniffing import RawFile
from kdeps_test.errors import InputError
from kdeps_test.init import COMMENT
from kdeps_test.init.policy import starter_cases
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.redaction import Presenter
from kdeps_test.results import Finding, Location
from kdeps_test.suites import Found
from kdeps_test.system import files
from kdeps_test.system.paths import absolute, within
from kdeps_test.workers.pool import Workers
from kdeps_test.workers.process import require_fork
from kdeps_test.workflow.kind import WORKFLOW

GITHUB_WORKFLOW_FILE = ".github/workflows/kdeps-test.yml"
_GITHUB_WORKFLOW = """\
name: kdeps-test
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
permissions:
  contents: read
jobs:
  kdeps-test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/kdeps-test-action@v0
"""
_MUTATE_INPUT = """\
        with:
          mutate: true
"""


def initialise(start: Path, root: Path, debug: bool, workers: Workers, presenter: Presenter) -> Iterator[Finding]:
    """A notice for each file written, and an error for each that could not be."""
    plan = plan_run(Options().with_flags({"paths": (str(start),), "debug": debug}), root, root)
    if not plan.suites:
        advice = "init writes only cases: write a kdeps workflow.yaml or a CyberBoar policy first, or name its folder"
        raise InputError(f"no workflow or policy was found in {start}", help=advice)
    without_own_cases = {
        policy
        for policy, suites in plan.policies().items()
        if policy.is_relative_to(within(root, absolute(start, root))) and all(suite.is_shared for suite in suites)
    }
    for suite in plan.suites:
        try:
            if suite.error:
                raise suite.error
            if suite.kind is WORKFLOW:
                yield from _start_workflow(suite, plan, workers, presenter)
            elif suite.policy in without_own_cases:
                without_own_cases.remove(suite.subject)
                yield _start_policy(suite.subject)
        except InputError as error:
            yield Finding("error", "invalid", error.message, error.location or Location(str(suite.file)), error.help)
    yield from _start_github(root, has_policies=bool(plan.policies()))


def _start_policy(policy: Path) -> Finding:
    cases, file = starter_cases(load_policy(policy)), policy.with_name(f"{policy.stem}.tests.yaml")
    _create(file, "\n".join([*COMMENT, "tests:", "".join(cases)]))
    return Finding("notice", "written", f"{len(cases)} cases for {policy.name}", Location(str(file)))


def _start_workflow(suite: Found, plan: Plan, workers: Workers, presenter: Presenter) -> Iterator[Finding]:
    require_fork()
    # The workflow side cannot be imported on Windows.
    from kdeps_test.init.workflow.writing import WorkflowStarter  # noqa: PLC0415

    return WorkflowStarter(suite, plan, workers, presenter).write()


def _start_github(root: Path, has_policies: bool) -> Iterator[Finding]:
    file = root / GITHUB_WORKFLOW_FILE
    if not file.exists() and not any("kdeps-test" in RawFile(other).text for other in file.parent.glob("*.y*ml")):
        _create(file, _GITHUB_WORKFLOW + _MUTATE_INPUT if has_policies else _GITHUB_WORKFLOW)
        advice = "replace OWNER with the account that hosts kdeps-test-action"
        yield Finding("notice", "written", "a GitHub workflow", Location(str(file)), advice)


def _create(file: Path, text: str) -> None:
    files.replace_if_unchanged(file, text.encode(), as_read=None)
