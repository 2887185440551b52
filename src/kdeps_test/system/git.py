"""What we ask of git, on a checkout that another user may own."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import subprocess


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None)


def find_root() -> Path:
    """What the paths in reports are relative to."""
    workspace = os.environ.get("GITHUB_WORKSPACE")
    return Path(workspace).resolve() if workspace else repository_of(Path.cwd()) or Path.cwd()


def git(repository: Path, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Raises FileNotFoundError where git is not installed."""
    import subprocess

    # A checkout's own configuration may name a file-system monitor, which is a program to run.
    trust = ["-c", f"safe.directory={repository.resolve()}", "-c", "core.fsmonitor=false"]
    return subprocess.run(["git", *trust, *arguments], cwd=repository, input=stdin, capture_output=True, check=False)


def ignored(paths: Collection[Path], start: Path) -> set[Path]:
    """Those of the paths below the start that git ignores and does not track."""
    if (repository := repository_of(start)) is None:
        return set()
    # Without `./`, git takes a name that starts with a colon for a pattern's flags.
    names = b"".join(b"./" + os.fsencode(path.relative_to(repository)) + b"\0" for path in paths)
    try:
        # Looking a path up in the index is slow, so only those that match a pattern are looked up.
        for flags in (["--no-index"], []):
            names = names and git(repository, "check-ignore", "-z", "--stdin", *flags, stdin=names).stdout
    except FileNotFoundError:
        return set()
    return {repository / os.fsdecode(name) for name in names.split(b"\0") if name}
