"""The computer on which an action happens: its platform, its files, and what has been learnt of them."""

from __future__ import annotations

import posixpath
from functools import lru_cache, partial

from kdeps_test.policy.engine.paths import LinkResolver
from kdeps_test.policy.engine.scans import scan
from kdeps_test.policy.platforms.filesystem import FileSystem, exists
from kdeps_test.policy.platforms.interface import Platform

_REMEMBERED_SCANS = 32  # each may hold 50,000 entries


class Machine:
    def __init__(self, platform: Platform, filesystem: FileSystem) -> None:
        self.platform = platform
        self.filesystem = filesystem
        self.resolver = LinkResolver(platform, filesystem)
        self.scan = lru_cache(_REMEMBERED_SCANS)(partial(scan, self.resolver))

    def work_tree(self, path: str) -> str:
        """The nearest folder with a `.git` entry, at or above the path; else the path itself."""
        folder = self.resolver.forms(path).resolved
        while folder:
            if exists(self.filesystem, posixpath.join(folder, ".git")):
                return folder
            parent = self.platform.parent(folder)
            folder = "" if parent == folder else parent
        return path
