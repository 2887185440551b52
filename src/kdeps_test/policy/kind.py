"""Policy suites as the runner sees them: which files are policies or cases, and how a suite of them is run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.sniffing import AFTER_KEY, RawFile
from kdeps_test.errors import InputError
from kdeps_test.policy.discovery.pairing import CASES_SUFFIXES, Pairing
from kdeps_test.results import Finding, Kind, Location, Suite
from kdeps_test.suites import Candidate, Emit, Found, Job, Repository, Revisions, SuiteList

_SLIPS_OF_SUFFIX = (".test", "_test", "-test", "_tests", "-tests")


class PolicyKind:
    name: Kind = "policy"
    settings_section = "policies"
    runs_checkout_code = False

    def recognise(self, folder: Sequence[RawFile]) -> Iterator[Candidate]:
        for file in folder:
            if file.name.endswith(".j2"):
                continue
            if candidate := self._candidate(file, may_hold_cases=file.name.endswith(CASES_SUFFIXES)):
                yield candidate

    def recognise_named(self, file: RawFile, has_entry: bool) -> Candidate | None:
        return Candidate(self, file.path) if has_entry else self._candidate(file, may_hold_cases=True)

    def _candidate(self, file: RawFile, may_hold_cases: bool) -> Candidate | None:
        if file.error:
            return Candidate(self, file.path, error=file.error) if file.name.endswith(CASES_SUFFIXES) else None
        if file.tool == "cyberboar":
            return Candidate(self, file.path, is_policy=True)
        if may_hold_cases and file.tool is None and _holds_cases(file):
            return Candidate(self, file.path)
        return None

    def companions(self, found: Sequence[Candidate], listed: Iterable[Path]) -> Iterator[Candidate]:
        """Cases files that the settings list, and those that stand beside their policy."""
        policies = [candidate.path for candidate in found if candidate.is_policy]
        beside = [policy.with_name(policy.stem + suffix) for policy in policies for suffix in CASES_SUFFIXES]
        for path in (*listed, *filter(os.path.isfile, beside)):
            yield Candidate(self, path)
        for policy in policies:
            yield from self._misnamed_cases(policy)

    def _misnamed_cases(self, policy: Path) -> Iterator[Candidate]:
        """Cases beside the policy, under a name that nearly pairs them with it."""
        stem = os.path.splitext(policy)[0]
        names = [stem + slip + extension for slip in _SLIPS_OF_SUFFIX for extension in (".yaml", ".yml")]
        for file in map(RawFile, filter(os.path.isfile, names)):
            if file.tool is None and _holds_cases(file):
                message = f"this file's name does not match {policy.name}, so its cases would never run"
                advice = f"rename it to {policy.stem}.tests.yaml, or name the pair under `policies:` in kdeps-test.yaml"
                yield Candidate(self, file.path, error=InputError(message, Location(file.file), advice))

    def suites(self, found: Sequence[Candidate], repository: Repository) -> list[Found]:
        return Pairing(self, repository).suites(found)

    def may_hold_cases(self, suite: Found) -> bool:
        return not suite.lacks_cases_file

    def entry_paths(self, file: Path) -> Sequence[Path]:
        return (file,)

    def check_entry(self, path: Path, name: str, entry: Node) -> None:
        """A cases file may have any name."""

    def preload(self) -> None:
        from kdeps_test.policy import suite  # noqa: PLC0415 - a run without policies does not pay for the engine

        suite.preload()

    def run(self, job: Job, emit: Emit) -> None:
        from kdeps_test.policy import suite  # noqa: PLC0415 - as in `preload`

        suite.run(job, emit)

    def compare(self, revisions: Revisions) -> Iterable[Finding]:
        # Most runs compare nothing.
        from kdeps_test.policy.audit.gate import impact_findings  # noqa: PLC0415
        from kdeps_test.policy.compare.revisions import PolicyComparison  # noqa: PLC0415
        from kdeps_test.policy.compare.sharing import weakened_sharing  # noqa: PLC0415

        yield from weakened_sharing(self, revisions.then, revisions.now, revisions.in_checkout)
        comparison = PolicyComparison(revisions)
        yield from comparison.findings()
        yield from impact_findings(comparison.paired, revisions)

    def mutate(self, plan: SuiteList, ran: Sequence[Suite]) -> Iterable[Finding]:
        from kdeps_test.policy.compare.guarding import unguarded_rules  # noqa: PLC0415 - most runs mutate nothing

        return unguarded_rules(plan, ran)


POLICY = PolicyKind()


def _holds_cases(file: RawFile) -> bool:
    """Other tools also have files named `*.tests.yaml`, so the text must look like CyberBoar's cases."""

    def has(pattern: str) -> bool:
        return bool(re.search(pattern, file.text, re.IGNORECASE))

    if has(rf"\bexpect{AFTER_KEY}(allow|ask|deny)\b"):
        return True
    if has(rf"\baction{AFTER_KEY}[\s{{\"']*(read|write|list|command|mcp){AFTER_KEY}"):
        return True
    return has(rf"\bexpect{AFTER_KEY}") and (has(rf"\baction{AFTER_KEY}") or isinstance(file.root, InputError))
