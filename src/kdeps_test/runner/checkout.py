"""The files of a git revision that discovery looks at, copied to a scratch folder. The work tree is not touched."""

from __future__ import annotations

import io
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from kdeps_test.results import InputError
from kdeps_test.runner.git import git

_KEPT_ENDINGS = (".yaml", ".yml", ".j2", "pyvenv.cfg")
_LINK_MODE = b"120000"
_MOST_LINK_ROUNDS = 8
_FETCH_ADVICE = "if the checkout is shallow, give actions/checkout `fetch-depth: 0`, or run `git fetch origin {}`"


def resolve(repository: Path, revision: str) -> str:
    """In a CI checkout a branch is known only as the remote's."""
    for name in (revision, f"origin/{revision}"):
        try:
            done = git(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        except FileNotFoundError:
            raise InputError("base needs git, which is not installed", help="install git") from None
        if done.returncode == 0:
            return done.stdout.decode().strip()
    raise InputError(f'the base revision "{revision}" is not in this checkout', help=_FETCH_ADVICE.format(revision))


def copy_revision(repository: Path, commit: str, folder: Path, also: Collection[str]) -> None:
    """A link to a file becomes a copy of that file, so that nothing in the folder leads out of it."""
    entries = dict(_entries(repository, commit))
    sources = {name: name for name in entries if name.endswith(_KEPT_ENDINGS) or name in also}
    for _ in range(_MOST_LINK_ROUNDS):
        links = {name: source for name, source in sources.items() if entries[source][0] == _LINK_MODE}
        for (name, source), target in zip(
            links.items(), _blobs(repository, [entries[s][1] for s in links.values()]), strict=True
        ):
            sources[name] = os.path.normpath(os.path.join(os.path.dirname(source), os.fsdecode(target)))
        sources = {name: source for name, source in sources.items() if source in entries}
    for name, content in zip(
        sources, _blobs(repository, [entries[source][1] for source in sources.values()]), strict=True
    ):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _entries(repository: Path, commit: str) -> Iterator[tuple[str, tuple[bytes, bytes]]]:
    """Each file's mode and object id."""
    for line in _output(repository, "ls-tree", "-r", "-z", commit).split(b"\0")[:-1]:
        description, _, name = line.partition(b"\t")
        mode, kind, identifier = description.split()
        if kind == b"blob" and {b"", b".."}.isdisjoint(name.split(b"/")):
            yield os.fsdecode(name), (mode, identifier)


def _blobs(repository: Path, identifiers: list[bytes]) -> Iterator[bytes]:
    request = b"".join(identifier + b"\n" for identifier in identifiers)
    stream = io.BytesIO(request and _output(repository, "cat-file", "--batch", stdin=request))
    for identifier in identifiers:
        size = stream.readline().split()[-1]
        if not size.isdigit():
            raise InputError(f"git lacks the base's file {identifier.decode()}", help="check out without a `filter`")
        yield stream.read(int(size) + 1)[:-1]


def _output(repository: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    done = git(repository, *arguments, stdin=stdin)
    if done.returncode:
        raise InputError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
