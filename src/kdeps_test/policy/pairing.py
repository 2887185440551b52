"""Pairing each cases file with the policy that it tests."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from kdeps_test.documents import reader
from kdeps_test.documents.sniffing import RawFile
from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.suites import Candidate, Found, Repository, SuiteKind


class Pairing:
    def __init__(self, kind: SuiteKind, repository: Repository) -> None:
        self._kind = kind
        self._repository = repository
        self._policy_names: dict[Path, object] = {}

    def suites(self, found: Sequence[Candidate]) -> list[Found]:
        """A suite for each cases file. A policy brings its cases along, wherever in the repository they are."""
        suites = self._paired(found)
        tested = {suite.policy for suite in suites}
        untested = [candidate.path for candidate in found if candidate.is_policy and candidate.path not in tested]
        if not untested:
            return suites
        elsewhere = self._paired(self._repository.candidates_around(untested[0], self._kind))
        for policy in untested:
            own = [suite for suite in elsewhere if suite.policy and _is_same(suite.policy, policy)]
            suites += own or [Found(self._kind, policy, policy)]
        return suites

    def _paired(self, found: Iterable[Candidate]) -> list[Found]:
        return [self._suite(candidate) for candidate in found if not candidate.is_policy]

    def _suite(self, cases: Candidate) -> Found:
        try:
            return Found(self._kind, cases.path, self._policy_for(cases.path), cases.error)
        except InputError as unpaired:
            return Found(self._kind, cases.path, None, cases.error or unpaired)

    def _policy_for(self, cases: Path) -> Path:
        """The one that the settings name, else the one beside the cases, else the only one with their name."""
        entry = self._repository.entry(self._kind, cases)
        if entry and (pinned := entry.get("policy")):
            return Path(os.path.abspath(os.path.join(os.path.dirname(pinned.file), pinned.value)))
        name = cases.stem.removesuffix(".tests")
        file_names = (f"{name}.yaml", f"{name}.yml")
        matches = [path for path in map(cases.with_name, file_names) if path != cases and _may_be_policy(path)]
        if len(matches) == 1:
            return matches[0]
        policies = [found.path for found in self._repository.candidates_around(cases, self._kind) if found.is_policy]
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
        return ", ".join(os.path.relpath(path, self._repository.root) for path in paths)

    def _policy_name(self, path: Path) -> object:
        if path not in self._policy_names:
            try:
                name = reader.load(path, reader.POLICY_CASES).root.get("metadata", "name")
            except InputError:
                name = None
            self._policy_names[path] = name and name.value
        return self._policy_names[path]


def _is_same(first: Path, second: Path) -> bool:
    """Whether two paths name one file, though one may lead through a linked folder."""
    return first.name == second.name and os.path.realpath(first.parent) == os.path.realpath(second.parent)


def _may_be_policy(path: Path) -> bool:
    """Beside its cases, a policy that lost its `apiVersion` or cannot be read is still the one that they mean."""
    if not os.path.isfile(path):
        return False
    file = RawFile(path)
    return bool(file.error or re.search(r"(?i)cyberboar|kind\W+Policy\b", file.text))
