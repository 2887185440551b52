"""A repository's settings for uv, less the version of uv that it pins.

The pin is for the repository's own tools. We bring our own uv, which would refuse to run under it.
"""

from __future__ import annotations

import json
import tomllib
from pathlib import Path
from typing import Any

_PIN = "required-version"
_ABOUT_THE_PROJECT = ("workspace", "sources")  # these name folders beside the original file


def arguments_to_unpin(folder: Path, scratch: Path) -> list[str]:
    """The arguments with which uv, run in `folder`, keeps its other settings, such as a private index."""
    settings = _nearest_settings(folder)
    if _PIN not in settings:
        return []
    kept = {key: value for key, value in settings.items() if key not in (_PIN, *_ABOUT_THE_PROJECT)}
    project = scratch / "uv-settings"
    project.mkdir(exist_ok=True)
    (project / "pyproject.toml").write_text(f"[tool]\nuv = {_toml(kept)}\n", encoding="utf-8")
    return ["--project", str(project)]


def _nearest_settings(folder: Path) -> dict[str, Any]:
    """uv reads the first settings that it meets on the way up."""
    for parent in (folder, *folder.absolute().parents):
        if (parent / "uv.toml").is_file():
            return _read(parent / "uv.toml")
        tools = _read(parent / "pyproject.toml").get("tool")
        if isinstance(tools, dict) and isinstance(tools.get("uv"), dict):
            return dict(tools["uv"])
    return {}


def _read(path: Path) -> dict[str, Any]:
    """Empty for a file that is missing or broken, which is left for uv to judge."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
