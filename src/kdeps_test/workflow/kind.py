"""Workflow suites as the runner sees them: which files are manifests, and how a suite of one is run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.sniffing import AFTER_KEY, RawFile
from kdeps_test.errors import InputError
from kdeps_test.results import Finding, Kind, Location, Suite
from kdeps_test.suites import Candidate, Emit, Found, Job, Repository, Revisions, SuiteList
from kdeps_test.workflow.loading.hidden_cases import has_cases_key, hidden_cases, lists_cases
from kdeps_test.workflow.loading.manifest import PACKAGE_SUFFIX, manifest_in, manifest_names
from kdeps_test.workflow.scenarios.files import is_scenarios_file, reads_like_scenarios, scenario_files

_MANIFESTS = manifest_names("workflow")
_SCENARIOS_ADVICE = "name it NAME.scenarios.yaml, and keep it in its workflow's folder or below"
_OTHER_KINDS = ("Agency", "Component", "Resource")


class WorkflowKind:
    name: Kind = "workflow"
    settings_section = "workflows"
    runs_checkout_code = True

    def recognise(self, folder: Sequence[RawFile]) -> Iterator[Candidate]:
        files = {file.name: file for file in folder}
        manifests = [files[name] for name in _MANIFESTS if name in files]
        templates = [file.path for file in manifests if file.name.endswith(".j2")]
        for file in manifests:
            if candidate := self._candidate(file, is_manifest=True):
                yield replace(candidate, template=templates[0] if templates else None)
                break  # kdeps reads only the first
        for file in folder:
            if file.name in _MANIFESTS or file.name.endswith(".j2"):
                continue
            if candidate := self._candidate(file, is_manifest=False):
                yield candidate

    def recognise_named(self, file: RawFile, has_entry: bool) -> Candidate | None:
        if file.name.endswith(PACKAGE_SUFFIX):
            return Candidate(self, file.path)
        return self._candidate(file, is_manifest=True)

    def _candidate(self, file: RawFile, is_manifest: bool) -> Candidate | None:
        """Under another name than a manifest's, a workflow counts when it has cases or is broken."""
        if is_scenarios_file(file):
            return Candidate(self, file.path, is_part=True)
        if file.tool is None and reads_like_scenarios(file):
            message = "this file holds scenarios, but its name does not end in .scenarios.yaml, so they would never run"
            return Candidate(self, file.path, error=InputError(message, Location(file.file), _SCENARIOS_ADVICE))
        if file.error:
            return Candidate(self, file.path, error=file.error) if file.name in _MANIFESTS else None
        if not _is_workflow(file, is_manifest):
            return None
        if hidden := hidden_cases(file):
            return Candidate(self, file.path, error=hidden)
        if is_manifest or has_cases_key(file):  # it may be a template, which only its loader can judge
            return Candidate(self, file.path)
        if isinstance(file.root, InputError):
            return Candidate(self, file.path, error=file.root)
        return Candidate(self, file.path) if lists_cases(file) else None

    def companions(self, found: Sequence[Candidate], listed: Iterable[Path]) -> Iterable[Candidate]:
        return ()

    def suites(self, found: Sequence[Candidate], repository: Repository) -> list[Found]:
        """A scenarios file brings its workflow along, which may stand above the folder that was searched."""
        workflows = {candidate.path: candidate for candidate in found if not candidate.is_part}
        files_of = cache(scenario_files)
        for file in [candidate.path for candidate in found if candidate.is_part]:
            if _owner(file, workflows.values(), files_of):
                continue
            owner = _owner(file, repository.candidates_around(file, self), files_of) or self._stray(file)
            if owner:
                workflows[owner.path] = owner
        return [Found(self, candidate.path, error=candidate.error) for candidate in workflows.values()]

    def _stray(self, file: Path) -> Candidate | None:
        """An error for scenarios of no workflow. Those of one that is excluded or ignored are left out with it."""
        manifests = filter(None, (manifest_in(folder, "workflow") for folder in file.parents))
        has_workflow = any(RawFile(manifest).tool == "kdeps" for manifest in manifests)
        if has_workflow or not reads_like_scenarios(RawFile(file)):
            return None
        message = "there is no workflow in this file's folder or above it, so its scenarios would never run"
        return Candidate(self, file, error=InputError(message, Location(str(file)), _SCENARIOS_ADVICE))

    def may_hold_cases(self, suite: Found) -> bool:
        if suite.error or suite.file.suffix == PACKAGE_SUFFIX:
            return True
        return lists_cases(RawFile(suite.file)) or bool(scenario_files(suite.file))

    def entry_paths(self, file: Path) -> Sequence[Path]:
        return (file, file.parent)

    def check_entry(self, path: Path, name: str, entry: Node) -> None:
        if path.is_dir() and not manifest_in(path, "workflow"):
            message = f"workflows names {name}, which holds no workflow.yaml"
            raise InputError(message, entry.entry_location, "name a manifest, or the folder that holds it")

    def preload(self) -> None:
        from kdeps_test.workflow import suite  # noqa: PLC0415 - a run without workflows does not pay for the engine

        suite.preload()

    def run(self, job: Job, emit: Emit) -> None:
        from kdeps_test.workflow import suite  # noqa: PLC0415 - as in `preload`

        if job.trial is None:
            suite.run(job, emit)
            return
        from kdeps_test.workflow.compare import trial  # noqa: PLC0415 - most runs compare nothing

        trial.run(job, job.trial, emit)

    def compare(self, revisions: Revisions) -> Iterable[Finding]:
        # Most runs compare nothing.
        from kdeps_test.workflow.compare.revisions import WorkflowComparison  # noqa: PLC0415

        return WorkflowComparison(self, revisions).findings()

    def mutate(self, plan: SuiteList, ran: Sequence[Suite]) -> Iterable[Finding]:
        return ()


WORKFLOW = WorkflowKind()


def _owner(file: Path, candidates: Iterable[Candidate], files_of: Callable[[Path], list[Path]]) -> Candidate | None:
    """The workflow that runs a scenarios file."""
    above = [each for each in candidates if not each.is_part and each.path.parent in file.parents]
    return next((each for each in above if _is_manifest(each) and file in files_of(each.path)), None)


def _is_manifest(candidate: Candidate) -> bool:
    """A workflow's candidate may also be a file of scenarios that has the wrong name."""
    return candidate.path.name in _MANIFESTS or RawFile(candidate.path).tool == "kdeps"


def _is_workflow(file: RawFile, is_manifest: bool) -> bool:
    """Whether the file is kdeps', and no agency, component or resource."""
    has_manifest_name = file.name in _MANIFESTS
    if file.tool is None:  # a manifest that lost its `apiVersion`, or all its text, is still one
        if not (has_manifest_name and re.search(rf"targetActionId{AFTER_KEY}|\A\s*\Z", file.text)):
            return False
    elif file.tool != "kdeps":
        return False
    kind = re.search(rf"(?m)^kind{AFTER_KEY}(\w+)", file.text)
    if kind and kind[1] in _OTHER_KINDS and not (has_manifest_name and has_cases_key(file)):
        return False
    return is_manifest or not (file.path.parent.name == "resources" or file.path.stem in ("agency", "component"))
