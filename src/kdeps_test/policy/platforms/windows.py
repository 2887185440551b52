"""Windows, where a path is on a drive and has a canonical form such as `/c/Users/kim`."""

from __future__ import annotations

from kdeps_test.policy.platforms import drives
from kdeps_test.policy.platforms.interface import InvalidPlace, Namespace, PlatformName, RefusedPath, ShellName
from kdeps_test.policy.platforms.mounts import Mounts
from kdeps_test.policy.platforms.windows_words import GitBashNamespace, PowerShellNamespace


def canonical_place(place: str) -> str:
    """The cleaned canonical form of an absolute Windows path. Raises `InvalidPlace`."""
    if not drives.has_drive(place):
        raise InvalidPlace("does not start with a drive, as C:\\ does")
    try:
        return drives.clean(drives.read_path(place))
    except RefusedPath as refusal:
        raise InvalidPlace(refusal.fault) from None


class Windows:
    name: PlatformName = "windows"

    def __init__(self, mounts: Mounts) -> None:
        self._namespaces = {"bash": GitBashNamespace(mounts), "powershell": PowerShellNamespace(mounts)}

    def canonical(self, place: str) -> str:
        return canonical_place(place)

    def named_path(self, text: str, cwd: str, home: str) -> str:
        path = drives.read_path(text)
        if text.startswith("~"):
            return home + path[1:]
        return path if path.startswith("/") else f"{cwd}/{path}"

    def clean(self, path: str) -> str:
        return drives.clean(path)

    def parent(self, path: str) -> str:
        return path.rpartition("/")[0] or path

    def display(self, path: str) -> str:
        return drives.display(path)

    def namespace(self, shell: ShellName) -> Namespace:
        return self._namespaces[shell]
