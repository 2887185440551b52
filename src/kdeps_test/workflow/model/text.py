"""A string that remembers its line."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import lru_cache
from typing import Any

from kdeps_test.results import Location


class Text(str):
    """A string that knows where it was written."""

    __slots__ = ("is_block", "location")
    location: Location
    is_block: bool  # written with `|`, so that its lines are the file's

    def __new__(cls, value: str, location: Location, is_block: bool = False) -> Text:
        text = str.__new__(cls, value)
        text.location = location
        text.is_block = is_block
        return text

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, (str(self), self.location, self.is_block)

    def at(self, offset: int) -> Location:
        """The line that holds this character, as far as it can be known."""
        if not self.is_block:
            return self.location
        return Location(self.location.file, self.location.line + 1 + bisect_left(_line_ends(self), offset))


@lru_cache(maxsize=16)
def _line_ends(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", text)]
