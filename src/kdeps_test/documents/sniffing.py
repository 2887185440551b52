"""A file's raw text, for telling whose file it is. The text decides, so that breaking a file cannot hide it."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path

from kdeps_test.documents import reader
from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.results import Location

# A search for files enters no folder with one of these names, and none that holds a mark of a Python environment.
FOLDERS_PASSED_OVER = frozenset((".git", "node_modules"))
ENVIRONMENT_MARKS = frozenset(("pyvenv.cfg", "conda-meta"))

# What stands between a key and its value. Any file may be searched with these, so none may backtrack far.
AFTER_KEY = r"""["']?[ \t]*+:[ \t]*+["']?"""
_API_VERSION = rf"apiVersion{AFTER_KEY}(?:\n[ \t]++)?[^\s,]{{0,40}}?(kdeps|cyberboar)"


class RawFile:
    """A file that is read when it is first looked at. One that cannot be read has no text, and an `error`."""

    def __init__(self, path: str | Path) -> None:
        self.file = os.fspath(path)
        self.name = os.path.basename(path)

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def text(self) -> str:
        return self._content if isinstance(self._content, str) else ""

    @property
    def error(self) -> InputError | None:
        return self._content if isinstance(self._content, InputError) else None

    @cached_property
    def _content(self) -> str | InputError:
        try:
            with open(self.file, "rb", buffering=0) as stream:
                data = stream.read(min(os.fstat(stream.fileno()).st_size, reader.KDEPS.max_bytes))
        except OSError as error:
            advice = (
                "make the link lead to a file that exists, or remove it"
                if os.path.islink(self.file)
                else "check its permissions"
            )
            return InputError(f"open {self.file}: {(error.strerror or '').lower()}", Location(self.file), advice)
        # Without its NULs, a UTF-16 file is found, and then refused for what it is.
        text = data.replace(b"\0", b"").decode("utf-8-sig", "ignore")
        return text.replace("\r", "" if "\n" in text else "\n")

    @cached_property
    def root(self) -> Node | InputError:
        """The first YAML document, or why it does not parse."""
        try:
            return reader.parse(self.text, self.file, reader.KDEPS).root
        except InputError as error:
            return error

    @cached_property
    def tool(self) -> str | None:
        """`kdeps` or `cyberboar`, if the file's own `apiVersion` names one, and not a comment or embedded script."""
        lowered = self.text.lower()
        if "kdeps" not in lowered and "cyberboar" not in lowered:
            return None
        if at_margin := re.search(rf"(?im)^{_API_VERSION}", self.text):
            return at_margin[1].lower()
        indented = re.search(rf"(?i){_API_VERSION}", re.sub(r"(?m)^[ \t]*#.*", "", self.text))
        if not indented:
            return None
        if isinstance(self.root, InputError):
            return indented[1].lower()
        version = self.root.get("apiVersion")
        return indented[1].lower() if version and indented[1] in version.text else None

    def location_at(self, offset: int) -> Location:
        return Location(self.file, self.text.count("\n", 0, offset) + 1)
