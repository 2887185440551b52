"""Which scenario files belong to a workflow: those in its folder and below, down to the next workflow."""

from __future__ import annotations

import os
import re
from pathlib import Path

from kdeps_test.documents.sniffing import AFTER_KEY, ENVIRONMENT_MARKS, FOLDERS_PASSED_OVER, RawFile
from kdeps_test.workflow.loading.manifest import manifest_names

SUFFIXES = (".scenarios.yaml", ".scenarios.yml")

_NEAR_SUFFIXES = (".scenario.yaml", ".scenario.yml")
_MANIFESTS = frozenset(manifest_names("workflow"))


def scenario_files(manifest: Path) -> list[Path]:
    """In path order. A workflow under an unusual name has none if an ordinary manifest stands beside it."""
    found = []
    for folder, subfolders, names in os.walk(manifest.parent):
        is_top = Path(folder) == manifest.parent
        is_own = is_top and manifest.name in _MANIFESTS
        is_environment = not is_top and not ENVIRONMENT_MARKS.isdisjoint([*names, *subfolders])
        if is_environment or (not is_own and _holds_workflow(folder, names)):
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if name not in FOLDERS_PASSED_OVER]
        found += [Path(folder, name) for name in names if name.lower().endswith(SUFFIXES)]
    return sorted(found)


def is_scenarios_file(file: RawFile) -> bool:
    return file.name.lower().endswith(SUFFIXES)


def reads_like_scenarios(file: RawFile) -> bool:
    """Whether the text is that of our scenarios, and not of another tool's that has the same word."""
    keys = [r"(?m)^scenarios", r"\bsteps", r"\brequest", r"\bpath"]
    if not file.name.endswith(_NEAR_SUFFIXES):  # a name so near to ours says as much as the version
        keys.append(r"(?m)^version")
    return "scenarios" in file.text and all(re.search(key + AFTER_KEY, file.text) for key in keys)


def _holds_workflow(folder: str, names: list[str]) -> bool:
    """Other tools have a `workflow.yaml` too."""
    manifests = (RawFile(os.path.join(folder, name)) for name in names if name in _MANIFESTS)
    return any(manifest.tool == "kdeps" for manifest in manifests)
