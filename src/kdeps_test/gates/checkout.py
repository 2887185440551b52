"""The files of a git revision that discovery looks at, copied to a scratch folder. The work tree is not touched."""

from __future__ import annotations

import io
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from kdeps_test.config.settings import FILE_NAME
from kdeps_test.errors import InputError
from kdeps_test.system.git import git
from kdeps_test.system.paths import real

_KEPT_ENDINGS = (".yaml", ".yml", ".j2", "pyvenv.cfg")
_LINK_MODE = b"120000"
_FETCH_ADVICE = "if the checkout is shallow, give actions/checkout `fetch-depth: 0`, or run `git fetch origin {}`"


def resolve(repository: Path, revision: str) -> str:
    """The commit that the revision names. In a CI checkout a branch is known only as the remote's."""
    for name in (revision, f"origin/{revision}"):
        try:
            done = git(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        except FileNotFoundError:
            raise InputError("base needs git, which is not installed", help="install git") from None
        if done.returncode == 0:
            return done.stdout.decode().strip()
    raise InputError(f'the base revision "{revision}" is not in this checkout', help=_FETCH_ADVICE.format(revision))


def copy_revision(repository: Path, commit: str, folder: Path, also: Collection[str], settings: str) -> None:
    """Copy the commit's YAML files, those named in `also`, and those that its settings name.

    `settings` is the main settings file, which may have any name. The folder's own path must hold no link.
    """
    files, links = _entries(repository, commit)
    _make_links(folder, zip(links, _blobs(repository, links.values()), strict=True))

    def copy(names: Iterable[str]) -> list[bytes]:
        targets = {git_name(real(folder / name), folder) for name in names}
        wanted = {name: files[name] for name in targets if name in files}
        contents = list(_blobs(repository, wanted.values()))
        for name, content in zip(wanted, contents, strict=True):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return contents

    names = [*files, *links]
    # Settings can name a policy, a cases file or a package that has any ending.
    settings_files = [settings, *(name for name in names if name.endswith(FILE_NAME))]
    settings_text = os.fsdecode(b"\n".join(copy(settings_files)))
    needed = [name for name in names if name.endswith(_KEPT_ENDINGS) or os.path.basename(name) in settings_text]
    copy([*also, *needed])


def git_name(path: Path, top: Path) -> str:
    """The path as git names it in a repository with this top folder."""
    return Path(os.path.relpath(path, top)).as_posix()


def _make_links(folder: Path, links: Iterable[tuple[str, bytes]]) -> None:
    """Make the symbolic links, less those that lead out of the folder."""
    made = []
    for name, target in links:
        link = folder / name
        if link.parent == real(link.parent):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(os.fsdecode(target))
            made.append(link)
    leading_out = [link for link in made if not real(link).is_relative_to(folder)]
    for link in leading_out:
        link.unlink()


def _entries(repository: Path, commit: str) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The object id of each file, and of each link."""
    files: dict[str, bytes] = {}
    links: dict[str, bytes] = {}
    for line in _output(repository, "ls-tree", "-r", "-z", commit).split(b"\0")[:-1]:
        description, _, name = line.partition(b"\t")
        mode, kind, identifier = description.split()
        if kind == b"blob" and {b"", b".."}.isdisjoint(name.split(b"/")):
            (links if mode == _LINK_MODE else files)[os.fsdecode(name)] = identifier
    return files, links


def _blobs(repository: Path, identifiers: Collection[bytes]) -> Iterator[bytes]:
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
