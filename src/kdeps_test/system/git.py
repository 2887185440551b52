"""What we ask of git, on a checkout that another user may own."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kdeps_test.errors import InputError

if TYPE_CHECKING:
    import subprocess


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None)


def find_root() -> Path:
    """What the paths in reports are relative to."""
    workspace = os.environ.get("GITHUB_WORKSPACE")
    return Path(workspace).resolve() if workspace else repository_of(Path.cwd()) or Path.cwd()


def git(
    repository: Path,
    *arguments: str,
    stdin: bytes = b"",
    environ: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Raises FileNotFoundError where git is not installed. `environ` is added to ours."""
    import subprocess  # noqa: PLC0415 - slow to import, and a run outside a repository needs no git

    # A checkout's own configuration may name a file-system monitor, which is a program to run.
    trust = ["-c", f"safe.directory={repository.resolve().as_posix()}", "-c", "core.fsmonitor=false"]
    # A partial clone would otherwise fetch what it lacks, and write it to the checkout.
    variables = {**os.environ, "GIT_NO_LAZY_FETCH": "1", **(environ or {})}
    argv = ["git", *trust, *arguments]
    return subprocess.run(
        argv, cwd=repository, input=stdin, env=variables, timeout=timeout, capture_output=True, check=False
    )


def git_output(repository: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """What git prints. Raises `InputError` if it fails."""
    done = git(repository, *arguments, stdin=stdin)
    if done.returncode:
        raise InputError(f"git {' '.join(arguments)} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def ignored(paths: Collection[Path], start: Path) -> set[Path]:
    """Those of the paths below the start that git ignores and does not track."""
    if (repository := repository_of(start)) is None:
        return set()
    # Without `./`, git takes a name that starts with a colon for a pattern's flags.
    names = b"".join(b"./" + os.fsencode(path.relative_to(repository).as_posix()) + b"\0" for path in paths)
    try:
        # Looking a path up in the index is slow, so only those that match a pattern are looked up.
        for flags in (["--no-index"], []):
            names = names and git(repository, "check-ignore", "-z", "--stdin", *flags, stdin=names).stdout
    except FileNotFoundError:
        return set()
    return {repository / os.fsdecode(name) for name in names.split(b"\0") if name}


def tracked_files(path: Path) -> list[str]:
    """The files of the repository that holds the path, named from its top. There are none outside a repository."""
    repository = repository_of(path)
    if repository is None:
        return []
    try:
        listing = git(repository, "ls-files", "-z").stdout
    except FileNotFoundError:
        return []
    return [name.decode(errors="replace") for name in listing.split(b"\0") if name]


def trust_checkout(path: Path, environ: MutableMapping[str, str]) -> None:
    """Let programs with this environment use git in the checkout that holds the path.

    In the container action root runs in the runner's checkout, and git refuses a repository of another user.
    """
    count = environ.get("GIT_CONFIG_COUNT") or "0"
    if os.geteuid() != 0 or not count.isdecimal():
        return
    place = Path(os.path.realpath(path))
    above = [folder for folder in (place, *place.parents) if os.path.exists(folder / ".git")]
    repositories = dict.fromkeys(repository for top in above for repository in _with_submodules(top))
    foreign = [repository for repository in repositories if repository.stat().st_uid != 0]
    for index, folder in enumerate(foreign, int(count)):
        environ[f"GIT_CONFIG_KEY_{index}"] = "safe.directory"
        environ[f"GIT_CONFIG_VALUE_{index}"] = str(folder)
        environ["GIT_CONFIG_COUNT"] = str(index + 1)


def _with_submodules(repository: Path) -> Iterator[Path]:
    yield repository
    with suppress(OSError):
        listing = (repository / ".gitmodules").read_text(encoding="utf-8", errors="replace")
        for name in re.findall(r"(?m)^[ \t]*path[ \t]*=(.*)", listing):
            module = Path(os.path.realpath(repository / name.strip().strip('"').replace("\0", "")))
            if repository in module.parents and os.path.exists(module / ".git"):
                yield from _with_submodules(module)
