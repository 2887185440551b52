"""Which of the planned suites this run takes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from kdeps_test.config.options import Options
from kdeps_test.discovery.plan import Plan
from kdeps_test.errors import InputError
from kdeps_test.results import Finding, Location, Shard, Suite
from kdeps_test.suites import Found, SuiteKind
from kdeps_test.system.paths import relative_name
from kdeps_test.workflow.loading.manifest import manifest_names

# These events give a job secrets and a token that can write, while a checkout may hold a stranger's code.
_PRIVILEGED_EVENTS = ("pull_request_target", "workflow_run")


def is_wanted(kind: SuiteKind, options: Options) -> bool:
    """Whether `only` lets suites of this kind run."""
    return options.only in (None, kind.name)


def in_shard(subject: Path, root: Path, shard: Shard | None) -> bool:
    """By the path alone, so other suites do not move it; and a policy's suites stay together for its coverage."""
    if shard is None:
        return True
    from hashlib import sha256  # noqa: PLC0415 - loads OpenSSL, which most runs do not need

    digest = sha256(os.fsencode(relative_name(subject, root))).digest()
    return int.from_bytes(digest[:8]) % shard.total == shard.number - 1


def refuse_if_privileged(suite: Found, options: Options) -> Found:
    """The suite, with an error if it would run a stranger's code beside the job's secrets."""
    event = os.environ.get("GITHUB_EVENT_NAME")
    if not suite.kind.runs_checkout_code or options.only == suite.kind.name or event not in _PRIVILEGED_EVENTS:
        return suite
    message = f"a workflow suite runs code from the checkout, so it is not run under {event} unless asked for"
    advice = "set `only: policy`, or `only: workflow` if you trust this checkout with the job's secrets"
    return replace(suite, error=InputError(message, Location(str(suite.file)), advice))


def paths_without_cases(plan: Plan, ran: list[Suite]) -> Iterator[Finding]:
    """An error for each named path that yields no case, also where a filter or a shard leaves its suites out."""
    counted = {suite.file: bool(suite.cases) for suite in ran if suite.cases or not plan.options.filter}

    def has_cases(suite: Found) -> bool:
        if str(suite.file) in counted:
            return counted[str(suite.file)]
        return suite.kind.may_hold_cases(suite)

    for path, found in plan.named.items():
        if not os.path.exists(path):
            yield Finding("error", "missing-path", "no such file or folder", Location(str(path)), "check the path")
        elif not any(map(has_cases, found)):
            yield Finding(
                "error", "no-cases", ("no case was found at this path"), Location(str(path)), _what_to_name(path)
            )


def _what_to_name(path: Path) -> str:
    if path.name in manifest_names("agency"):
        return "an agency's cases stand in its agents' workflows: name the agency's folder, or one of those workflows"
    if path.name in manifest_names("component"):
        return "a component has no cases: name a workflow that calls it"
    return "name a workflow that has `evals:` or `tests:`, a cases file, or a folder that holds one"
