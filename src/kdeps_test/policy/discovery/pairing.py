"""Pairing each cases file with the policies that it tests."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kdeps_test.documents import reader
from kdeps_test.documents.sniffing import RawFile
from kdeps_test.errors import InputError
from kdeps_test.policy.discovery.policy_globs import PolicyGlob, is_shared, policy_globs
from kdeps_test.results import Location
from kdeps_test.suites import Candidate, Found, Repository, SuiteKind
from kdeps_test.system.paths import real_place, relative_name

CASES_SUFFIXES = (".tests.yaml", ".tests.yml")


class Pairing:
    def __init__(self, kind: SuiteKind, repository: Repository) -> None:
        self._kind = kind
        self._repository = repository
        self._policy_names: dict[Path, object] = {}

    def suites(self, found: Sequence[Candidate]) -> list[Found]:
        """A suite for each cases file and each of its policies. A policy brings its cases along, wherever they are."""
        suites = self._paired(found)
        policies = [candidate.path for candidate in found if candidate.is_policy]
        with_own_cases = {suite.policy for suite in suites if not suite.is_shared}
        untested = [policy for policy in policies if policy not in with_own_cases]
        suites += self._shared_from_elsewhere(policies, {candidate.path for candidate in found})
        if not untested:
            return suites
        elsewhere = self._paired(self._repository.candidates_around(untested[0], self._kind))
        by_policy = _by_policy([*suites, *elsewhere])
        for policy in untested:
            suites += by_policy.get(real_place(policy)) or [Found(self._kind, policy, policy)]
        return suites

    def _shared_from_elsewhere(self, policies: Sequence[Path], found: set[Path]) -> list[Found]:
        """The suites that these policies have through shared cases files which were not found with them."""
        listed = self._repository.listed_for(self._kind, policies)
        files = [file for file in listed if file not in found and is_shared(self._repository.entry(self._kind, file))]
        by_policy = _by_policy(self._paired(Candidate(self._kind, file) for file in files))
        return [suite for policy in policies for suite in by_policy.get(real_place(policy), ())]

    def _paired(self, found: Iterable[Candidate]) -> list[Found]:
        suites: list[Found] = []
        for cases in found:
            if cases.is_policy:
                continue
            entry = self._repository.entry(self._kind, cases.path)
            if is_shared(entry):
                suites += self._shared_suites(cases, policy_globs(entry))
            else:
                suites.append(self._suite(cases))
        return suites

    def _shared_suites(self, cases: Candidate, globs: Iterable[PolicyGlob]) -> Iterator[Found]:
        for glob in globs:
            try:
                policies = [glob.path] if glob.is_one_file else self._policies_matching(glob)
            except InputError as error:
                yield Found(self._kind, cases.path, None, error, is_shared=True)
                continue
            for policy in policies:
                yield Found(self._kind, cases.path, policy, cases.error, is_shared=True)

    def _policies_matching(self, glob: PolicyGlob) -> list[Path]:
        """A glob such as `teams/*.yaml` also matches cases files and other tools' files, which are passed over."""
        files = [path for path in glob.files() if not self._repository.excludes(path)]
        policies = [path for path in files if not self._is_for_testing(path) and _may_be_policy(path)]
        if not policies:
            why = f"; it matches only {self._listed(files[:5])}" if files else ""
            advice = "a glob is relative to the settings file, and `*` stays within one folder; `**/` crosses folders"
            raise InputError(f'the glob "{glob.text}" matches no policy{why}', glob.location, advice)
        return policies

    def _is_for_testing(self, path: Path) -> bool:
        """Whether it is a cases or settings file. Those often mention CyberBoar, as a broken policy does."""
        has_our_name = path.name.endswith(CASES_SUFFIXES) or path.name == "kdeps-test.yaml"
        is_ours = has_our_name or self._repository.entry(self._kind, path) is not None
        return is_ours and RawFile(path).tool != "cyberboar"

    def _suite(self, cases: Candidate) -> Found:
        try:
            return Found(self._kind, cases.path, self._policy_for(cases.path), cases.error)
        except InputError as unpaired:
            return Found(self._kind, cases.path, None, cases.error or unpaired)

    def _policy_for(self, cases: Path) -> Path:
        """The one that the settings name, else the one beside the cases, else the only one with their name."""
        if named := policy_globs(self._repository.entry(self._kind, cases)):
            return named[0].path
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
        return ", ".join(relative_name(path, self._repository.root) for path in paths)

    def _policy_name(self, path: Path) -> object:
        if path not in self._policy_names:
            try:
                name = reader.load(path, reader.POLICY_CASES).root.get("metadata", "name")
            except InputError:
                name = None
            self._policy_names[path] = name and name.value
        return self._policy_names[path]


def _by_policy(suites: Iterable[Found]) -> dict[Path, list[Found]]:
    """The suites by the real place of their policy, since a path may lead through a linked folder."""
    grouped: dict[Path, list[Found]] = {}
    for suite in suites:
        if suite.policy:
            grouped.setdefault(real_place(suite.policy), []).append(suite)
    return grouped


def _may_be_policy(path: Path) -> bool:
    """Beside its cases, a policy that lost its `apiVersion` or cannot be read is still the one that they mean."""
    if not os.path.isfile(path):
        return path.is_symlink() and not path.exists()
    file = RawFile(path)
    return bool(file.error or re.search(r"(?i)cyberboar|kind\W+Policy\b", file.text))
