"""From paths to suites: find the candidates, and pair each cases file with its policy."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kdeps_test.config.settings import Settings, absolute
from kdeps_test.discovery import scan
from kdeps_test.discovery.scan import Candidate
from kdeps_test.documents import reader
from kdeps_test.errors import InputError
from kdeps_test.results import Kind, Location
from kdeps_test.system import git
from kdeps_test.workflow.loading.manifest import PACKAGE_SUFFIX


class Found(NamedTuple):
    kind: Kind
    file: Path  # a manifest or a cases file; the policy itself when no cases file pairs with it
    policy: Path | None = None
    error: InputError | None = None

    @property
    def subject(self) -> Path:
        """The file under test."""
        return self.policy or self.file

    def may_hold_cases(self) -> bool:
        """As far as can be told without loading it."""
        if self.kind == "policy" or self.error:
            return self.file != self.policy
        return self.file.suffix == PACKAGE_SUFFIX or scan.lists_tests(self.file)


class Discovery:
    def __init__(self, root: Path, settings: Settings) -> None:
        self._root = root
        self._settings = settings
        self._scans: dict[Path, list[Candidate]] = {}
        self._paired_suites: dict[Path, list[Found]] = {}
        self._policy_names: dict[Path, object] = {}

    def suites(self, start: Path) -> list[Found]:
        """What a file or folder yields. A policy brings its cases along, wherever they are."""
        scanned = self._scan(start) if start.is_dir() else self._named_file(start)
        found = [Found("workflow", path, error=error) for role, path, error, _ in scanned if role == "workflow"]
        found += [self._paired(path, error) for role, path, error, _ in scanned if role == "cases"]
        policies = [candidate.path for candidate in scanned if candidate.role == "policy"]
        tested = {suite.policy for suite in found}
        for policy in policies:
            if policy not in tested:
                elsewhere = [suite for suite in self._repository_suites(start) if suite.policy == policy]
                found += elsewhere or [Found("policy", policy, policy)]
        return found

    def _named_file(self, path: Path) -> list[Candidate]:
        if self._settings.entry("policy", path):
            return [Candidate("cases", path)]
        return list(filter(None, [scan.classify(str(path), named=True)])) if path.is_file() else []

    def _scan(self, start: Path) -> list[Candidate]:
        if start not in self._scans:
            found = {candidate.path: candidate for candidate in scan.below(start)}
            # What is rendered is often ignored, and then its template stands for it.
            sources = {path: {path, candidate.template or path} for path, candidate in found.items()}
            ignored = git.ignored({start}.union(*sources.values()), start) if found else set()
            passed_over = set() if start in ignored else ignored
            kept = {
                path: candidate
                for path, candidate in sorted(found.items())
                if not sources[path] <= passed_over and not self._settings.excludes(path, start)
            }
            self._scans[start] = list((kept | self._declared_cases(start, kept)).values())
        return self._scans[start]

    def _declared_cases(self, start: Path, kept: dict[Path, Candidate]) -> dict[Path, Candidate]:
        """Cases files of any name: those that the settings list, and one that stands beside its policy."""
        listed = [path for file in self._settings.files() for path in file.entries["policy"]]
        policies = [path for path, candidate in kept.items() if candidate.role == "policy"]
        beside = [path.with_name(path.stem + suffix) for path in policies for suffix in scan.CASES_SUFFIXES]
        found = {slip.path: slip for policy in policies for slip in scan.misnamed_cases(policy)}
        found |= {path: Candidate("cases", path) for path in (*listed, *filter(os.path.isfile, beside))}
        return {
            path: candidate
            for path, candidate in found.items()
            if path not in kept and path.is_relative_to(start) and not self._settings.excludes(path, start)
        }

    def _repository(self, path: Path) -> list[Candidate]:
        top = self._root if path.is_relative_to(self._root) else git.repository_of(path)
        return self._scan(top or (path if path.is_dir() else path.parent))

    def _repository_suites(self, start: Path) -> list[Found]:
        key = self._root if start.is_relative_to(self._root) else start
        if key not in self._paired_suites:
            cases = [candidate for candidate in self._repository(start) if candidate.role == "cases"]
            self._paired_suites[key] = [self._paired(candidate.path, candidate.error) for candidate in cases]
        return self._paired_suites[key]

    def _paired(self, cases: Path, error: InputError | None) -> Found:
        try:
            return Found("policy", cases, self._policy_for(cases), error)
        except InputError as unpaired:
            return Found("policy", cases, None, error or unpaired)

    def _policy_for(self, cases: Path) -> Path:
        entry = self._settings.entry("policy", cases)
        if entry and (pinned := entry.get("policy")):
            return absolute(pinned.value, Path(pinned.file).parent)
        name = cases.stem.removesuffix(".tests")
        file_names = (f"{name}.yaml", f"{name}.yml")
        matches = [path for path in map(cases.with_name, file_names) if path != cases and _may_be_policy(path)]
        if len(matches) == 1:
            return matches[0]
        policies = [candidate.path for candidate in self._repository(cases) if candidate.role == "policy"]
        matches = matches or [path for path in policies if path.name in file_names or self._policy_name(path) == name]
        if len(matches) == 1:
            return matches[0]
        if matches:
            message = f'several policies are named "{name}": {self._listed(matches)}'
        else:
            known = f"the policies are {self._listed(policies)}" if policies else "the repository has no policy"
            message = f'no policy is named "{name}"; {known}'
        advice = f"put {name}.yaml beside this file, or name the pair under `policies:` in kdeps-test.yaml"
        raise InputError(message, Location(str(cases)), advice)

    def _listed(self, paths: Iterable[Path]) -> str:
        return ", ".join(os.path.relpath(path, self._root) for path in paths)

    def _policy_name(self, path: Path) -> object:
        if path not in self._policy_names:
            try:
                name = reader.load(path, reader.POLICY_CASES).root.get("metadata", "name")
            except InputError:
                name = None
            self._policy_names[path] = name and name.value
        return self._policy_names[path]


def _may_be_policy(path: Path) -> bool:
    """Beside its cases, a policy that lost its `apiVersion` is still the one that they mean."""
    return os.path.isfile(path) and (
        not os.access(path, os.R_OK) or bool(re.search(r"(?i)cyberboar|kind\W+Policy\b", scan.text_of(path)))
    )
