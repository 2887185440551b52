"""An agency: a manifest that gathers workflows, its agents, so that they can call one another."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.results import Location
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.loading.decoding import decode
from kdeps_test.workflow.loading.faults import prefixed
from kdeps_test.workflow.loading.files import ProjectFiles
from kdeps_test.workflow.loading.manifest import PACKAGE_SUFFIX, manifest_in, manifest_names
from kdeps_test.workflow.model import Text
from kdeps_test.workflow.model.shapes import present, section

_SHAPE = section({"metadata": present(section(text=["targetAgentId"]))}, texts=["agents"])


@frozen
class Agency:
    entry_point: Text  # the name of the agent that serves; if it is empty, the first does
    listed: tuple[Text, ...]  # the paths under `agents`; with none, the agents are those below `agents/`
    folder: Path
    node: Node

    def agent_files(self) -> list[Path]:
        """The manifest or package of each agent. Raises `InputError` for a listed one that is not there."""
        return [self._listed_file(path) for path in self.listed] or list(self._found_files())

    def includes(self, manifest: Path) -> bool:
        if not self.listed:
            return self.folder / "agents" in manifest.parents
        return any((self.folder / path).resolve() in (manifest, manifest.parent) for path in self.listed)

    def _listed_file(self, written: Text) -> Path:
        path = Path(os.path.abspath(self.folder / written))
        if not path.exists():
            raise InputError(f"agent path not found: {written}", written.location, "it is relative to this file")
        manifest = manifest_in(path, "workflow") if path.is_dir() else path
        if manifest is None:
            message = f"no workflow file found in agent directory: {written}"
            raise InputError(message, written.location, "name a folder that holds a workflow.yaml")
        return manifest

    def _found_files(self) -> Iterator[Path]:
        for folder, inner_folders, _ in os.walk(self.folder / "agents"):
            inner_folders.sort()
            if manifest := manifest_in(Path(folder), "workflow"):
                yield manifest
        yield from sorted(self.folder.glob(f"agents/*{PACKAGE_SUFFIX}"))


def agency_at(path: Path, around: Surroundings) -> Agency | None:
    """The agency that a path stands for, if it is an agency's manifest or folder."""
    manifest = manifest_in(path, "agency") if path.is_dir() else path
    if manifest is None or manifest.name not in manifest_names("agency") or not manifest.exists():
        return None
    manifest = manifest.resolve()
    with prefixed("failed to parse agency: "):
        root = ProjectFiles({}, around, [], runs_cases=False).parse(manifest, "agency")
        fields = decode(root, _SHAPE)
    return Agency(fields.section("metadata").text("targetAgentId"), fields.entries("agents"), manifest.parent, root)


def agency_around(manifest: Path, around: Surroundings) -> Agency | None:
    """The nearest agency above a workflow's manifest or package that has it among its agents."""
    manifest = manifest.resolve()
    for folder in manifest.parents:
        agency = agency_at(folder, around)
        if agency and agency.includes(manifest):
            return agency
    return None


def without_agents(agency: Agency) -> InputError:
    advice = "list them under `agents`, or put their folders below agents/"
    return InputError("the agency has no agents", Location(agency.node.file), advice)
