"""The files of the base commit and of the checkout, and copies of them. The checkout is only read."""

from __future__ import annotations

import io
import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from kdeps_test.config.settings import FILE_NAME
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.system.git import git_output
from kdeps_test.system.paths import real, relative_name

_PLANNING_ENDINGS = (".yaml", ".yml", ".j2", "pyvenv.cfg")
_LINK, _PROGRAM, _SUBMODULE = "120000", "100755", "160000"
_PRIVILEGE_NOT_HELD = 1314  # an error code of Windows


@frozen
class Entry:
    """What git holds for one path."""

    mode: str
    object_id: str


class Tree(ABC):
    """The files of one revision, by the names that git gives them."""

    entries: dict[str, Entry]
    files: set[str]
    links: dict[str, str]  # the target of each symbolic link

    @abstractmethod
    def read(self, names: Collection[str]) -> Iterator[bytes]:
        """The content of each file, in order."""

    @abstractmethod
    def is_program(self, name: str) -> bool: ...

    def submodules(self) -> dict[str, str]:
        """The commit of each submodule."""
        return {name: entry.object_id for name, entry in self.entries.items() if entry.mode == _SUBMODULE}

    def _add_names(self, folder: str, inner: Tree) -> None:
        self.entries |= {f"{folder}/{name}": entry for name, entry in inner.entries.items()}
        self.files |= {f"{folder}/{name}" for name in inner.files}
        self.links |= {f"{folder}/{name}": target for name, target in inner.links.items()}

    def copy(self, names: Collection[str], folder: Path) -> None:
        """Copy these files and links. Links that lead out of the folder are dropped, and its own path may hold none."""
        files = [name for name in names if name in self.files]
        for name, content in zip(files, self.read(files), strict=True):
            file = folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            if self.is_program(name):
                file.chmod(0o755)
        _make_links(folder, {name: self.links[name] for name in names if name in self.links})


class Commit(Tree):
    def __init__(self, repository: Path, commit: str, without: Collection[str] = ()) -> None:
        self._repository = repository
        self._submodules: dict[str, Commit] = {}  # by folder
        self.entries: dict[str, Entry] = {}
        for (mode, _, object_id), name in _rows(self._git("ls-tree", "-r", "-z", commit)):
            if name not in without and {"", ".."}.isdisjoint(name.split("/")):
                self.entries[name] = Entry(mode, object_id)
        self.files = {name for name, entry in self.entries.items() if entry.mode not in (_LINK, _SUBMODULE)}
        links = [name for name, entry in self.entries.items() if entry.mode == _LINK]
        self.links = dict(zip(links, map(os.fsdecode, self.read(links)), strict=True))

    def include(self, folder: str, submodule: Commit) -> None:
        """Take in the files of a submodule, as if they were this commit's own."""
        self._add_names(folder, submodule)
        self._submodules[folder] = submodule

    def read(self, names: Collection[str]) -> Iterator[bytes]:
        in_submodules: dict[str, bytes] = {}
        for folder, submodule in self._submodules.items():
            inside = [name for name in names if name.startswith(f"{folder}/")]
            contents = submodule.read([name.removeprefix(f"{folder}/") for name in inside])
            in_submodules.update(zip(inside, contents, strict=True))
        own = self._read_own([name for name in names if name not in in_submodules])
        return (in_submodules[name] if name in in_submodules else next(own) for name in names)

    def _read_own(self, names: Collection[str]) -> Iterator[bytes]:
        request = "".join(f"{self.entries[name].object_id}\n" for name in names).encode()
        stream = io.BytesIO(request and self._git("cat-file", "--batch", stdin=request))
        for name in names:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise InputError(
                    f"the checkout lacks the base revision's copy of {name}",
                    help=("remove `filter` and `sparse-checkout` from actions/checkout"),
                )
            yield stream.read(int(size) + 1)[:-1]

    def is_program(self, name: str) -> bool:
        return self.entries[name].mode == _PROGRAM

    def copy_for_planning(self, folder: Path, also: Collection[str], settings: str) -> None:
        """Copy the links, the YAML files, those named in `also`, and those that the settings name.

        `settings` is the main settings file, which may have any name.
        """

        def targets(names: Iterable[str]) -> set[str]:
            return {git_name(real(folder / name), folder) for name in names}.intersection(self.files)

        self.copy(self.links, folder)
        names = [*self.files, *self.links]
        # Settings can name a policy, a cases file or a package that has any ending.
        settings_files = targets([settings, *(name for name in names if name.endswith(FILE_NAME))])
        settings_text = b"\n".join(self.read(settings_files)).decode(errors="surrogateescape")
        needed = [
            name for name in names if name.endswith(_PLANNING_ENDINGS) or posixpath.basename(name) in settings_text
        ]
        self.copy(targets([*also, *settings_files, *needed]), folder)

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        is_bare = not os.path.lexists(self._repository / ".git")
        return git_output(self._repository, *(["--git-dir=."] if is_bare else []), *arguments, stdin=stdin)


class WorkTree(Tree):
    """The checkout as it is on disk, less what git ignores."""

    def __init__(self, repository: Path) -> None:
        self.repository = repository
        self.entries: dict[str, Entry] = {}  # those of the index
        self.left_out: set[str] = set()  # by a sparse checkout
        for (tag, mode, object_id, _), name in _rows(git_output(repository, "ls-files", "--stage", "-t", "-z")):
            if tag == "S" and not os.path.lexists(repository / name):
                self.left_out.add(name)
            else:
                self.entries[name] = Entry(mode, object_id)
        listing = git_output(repository, "ls-files", "--modified", "--others", "--exclude-standard", "-z")
        self._unstaged = set(map(os.fsdecode, listing.split(b"\0")[:-1]))
        on_disk = [name for name in self._unstaged if os.path.lexists(repository / name)]
        staged = {name: entry for name, entry in self.entries.items() if name not in self._unstaged}
        maybe_links = [*on_disk, *(name for name, entry in staged.items() if entry.mode == _LINK)]
        self.links = {name: os.readlink(repository / name) for name in maybe_links if (repository / name).is_symlink()}
        files = {name for name, entry in staged.items() if entry.mode != _SUBMODULE}
        files.update(name for name in on_disk if (repository / name).is_file())
        self.files = files - self.links.keys()

    def include(self, folder: str, submodule: WorkTree) -> None:
        """Take in the files of a submodule, as if they were this checkout's own."""
        self._add_names(folder, submodule)
        self._unstaged |= {f"{folder}/{name}" for name in submodule._unstaged}

    def differing_from(self, base: Commit) -> set[str]:
        """The names that were added, edited or removed."""
        names = self.entries.keys() | base.entries.keys()
        return self._unstaged | {name for name in names if self.entries.get(name) != base.entries.get(name)}

    def read(self, names: Collection[str]) -> Iterator[bytes]:
        return ((self.repository / name).read_bytes() for name in names)

    def is_program(self, name: str) -> bool:
        return bool((self.repository / name).stat().st_mode & 0o100)


def git_name(path: Path, top: Path) -> str:
    """The path as git names it in a repository with this top folder."""
    return relative_name(path, top)


def _rows(listing: bytes) -> Iterator[tuple[list[str], str]]:
    """The words before the tab, and the name after it, for each line of a listing."""
    for line in listing.split(b"\0")[:-1]:
        description, _, name = line.partition(b"\t")
        yield description.decode().split(), os.fsdecode(name)


def _make_link(link: Path, target: str) -> None:
    """Windows lets few users make a link. Git then checks out a file that holds the target, and so do we."""
    try:
        link.symlink_to(target)
    except OSError as error:
        if getattr(error, "winerror", None) != _PRIVILEGE_NOT_HELD:
            raise
        link.write_bytes(os.fsencode(target))


def _make_links(folder: Path, links: dict[str, str]) -> None:
    made = []
    for name, target in links.items():
        link = folder / name
        if link.parent == real(link.parent):
            link.parent.mkdir(parents=True, exist_ok=True)
            _make_link(link, target)
            made.append(link)
    leading_out = [link for link in made if not real(link).is_relative_to(folder)]
    for link in leading_out:
        link.unlink()
