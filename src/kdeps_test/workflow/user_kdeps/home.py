"""A private home for kdeps. It has the user's config, components and vault, and none of their memory or sessions."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

import yaml

from kdeps_test.workflow.host.surroundings import Surroundings, kdeps_home

_BORROWED = ("agents", "components", "secrets.age")
_SLOW_TO_REBUILD = "venvs"
# The config wins over the environment, so with these keys kdeps' calls would pass the proxy by.
_ADDRESS_KEYS = (("llm", "base_url"), ("llm", "ollama_host"), ("resource_defaults", "http", "proxy"))


class PrivateHome:
    def __init__(self, folder: Path, around: Surroundings) -> None:
        """`around` holds the environment that the user's own start of kdeps would have."""
        self._folder = folder
        self._state = folder / ".kdeps"
        self._programs = folder / "bin"
        self._temporary = folder / "tmp"  # kdeps keeps sessions and uploads there, and never removes them
        self._around = around
        folder.mkdir(mode=0o700, exist_ok=True)
        self._programs.mkdir(exist_ok=True)
        self._temporary.mkdir(exist_ok=True)
        self.wipe()

    def variables(self) -> dict[str, str]:
        return {
            "HOME": str(self._folder),
            "TMPDIR": str(self._temporary),
            "PATH": os.pathsep.join([str(self._programs), self._around.environ.get("PATH", os.defpath)]),
            "KDEPS_CONFIG_PATH": str(self._state / "config.yaml"),
            "KDEPS_MEMORY_DB_PATH": str(self._state / "memory.db"),
        }

    def wipe(self) -> None:
        """Drop all that kdeps has stored. It must not be running."""
        self._state.mkdir(exist_ok=True)
        for entry in self._state.iterdir():
            if entry.is_symlink() or not entry.is_dir():
                entry.unlink()
            elif entry.name != _SLOW_TO_REBUILD:
                shutil.rmtree(entry)
        for name in _BORROWED:
            original = kdeps_home(self._around.environ) / name
            if original.exists():
                (self._state / name).symlink_to(original.absolute())
        config = self._around.kdeps_path("KDEPS_CONFIG_PATH", "config.yaml")
        readable = config.is_file() and os.access(config, os.R_OK)
        (self._state / "config.yaml").write_bytes(_without_addresses(config.read_bytes()) if readable else b"")

    def wrap_helpers(self, changed_variables: Iterable[str]) -> None:
        """Keep kdeps' own housekeeping apart from the workflow's traffic.

        uv installs packages with the user's own network settings and cache. Ollama is ours to start.
        """
        restore = _restoring({*changed_variables, "HOME"}, self._around.environ)
        self._wrap("uv", f"case $1 in pip|venv|python|sync) {restore};; esac")
        self._wrap("ollama", "case $1 in list|pull|serve) exit 0;; esac")

    def _wrap(self, name: str, first: str) -> None:
        program = shutil.which(name, path=self._around.environ.get("PATH"))
        if program:
            wrapper = self._programs / name
            wrapper.write_bytes(os.fsencode(f'#!/bin/sh\n{first}\nexec {shlex.quote(program)} "$@"\n'))
            wrapper.chmod(0o700)


def _restoring(names: Iterable[str], environ: Mapping[str, str]) -> str:
    """Shell commands that give these variables the values which they have in `environ`."""
    commands = []
    for name in sorted(names):
        commands.append(f"export {name}={shlex.quote(environ[name])}" if name in environ else f"unset {name}")
    return "; ".join(commands)


def _without_addresses(config: bytes) -> bytes:
    """Edits nodes, and not values, so that each scalar stays as it was written."""
    try:
        root = yaml.compose(config, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return config  # kdeps passes over a malformed file too
    if root is None:
        return config
    profiles = [profile for agents in _maps_at(root, "agents") for _, profile in agents.value]
    for *parents, key in _ADDRESS_KEYS:
        holders = [root, *profiles]
        for parent in parents:
            holders = [inner for holder in holders for inner in _maps_at(holder, parent)]
        for holder in holders:
            # An empty value also hides one that a merge key brings.
            blank = (yaml.ScalarNode("tag:yaml.org,2002:str", key), yaml.ScalarNode("tag:yaml.org,2002:str", ""))
            holder.value = [entry for entry in holder.value if entry[0].value != key] + [blank]
    text: str = yaml.serialize(root, Dumper=yaml.SafeDumper)
    return text.encode()


def _maps_at(node: yaml.Node, key: str) -> list[yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        return []
    return [value for name, value in node.value if name.value == key and isinstance(value, yaml.MappingNode)]
