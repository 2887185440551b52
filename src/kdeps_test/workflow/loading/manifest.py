"""Which file a path stands for. Discovery uses this too, so it imports nothing heavy."""

from __future__ import annotations

import os
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.results import Location

PACKAGE_SUFFIX = ".kdeps"
_SUFFIXES = (".yaml", ".yaml.j2", ".yml", ".yml.j2", ".j2")


def manifest_names(stem: str) -> tuple[str, ...]:
    """The names of a `workflow`, `component` or `agency` manifest, the winning one first."""
    return tuple(stem + suffix for suffix in _SUFFIXES)


def manifest_in(folder: Path, stem: str) -> Path | None:
    return next((folder / name for name in manifest_names(stem) if (folder / name).exists()), None)


def find_manifest(path: Path) -> Path:
    """The absolute path of the manifest or package that a file or folder stands for."""
    path = Path(os.path.abspath(path))
    try:
        path.stat()
    except OSError as error:
        message = f"failed to stat path: stat {path}: {(error.strerror or '').lower()}"
        raise InputError(message, Location(str(path)), "check the path", "unreadable") from None
    manifest = (manifest_in(path, "agency") or manifest_in(path, "workflow")) if path.is_dir() else path
    if manifest is None:
        advice = "name the folder that holds the manifest, or the manifest itself"
        if manifest_in(path, "component"):
            advice = "this is a component, which has no cases: test a workflow that calls it"
        raise InputError(f"workflow.yaml not found in directory: {path}", Location(str(path)), advice)
    if manifest.name in manifest_names("agency") or manifest.suffix == ".kagency":
        message = f"kdeps test runs workflow tests: {manifest} is an agency"
        raise InputError(message, Location(str(manifest)), "name the folder of its entry-point agent")
    return manifest
