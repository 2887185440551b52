"""Go's values as Python's.

Most are plain: None, bool, int, float, str, list and dict. Where Go has a narrower type that behaves differently,
a subclass stands for it and names it in `go_type`. A `str` holds invalid UTF-8 as surrogate escapes.
"""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import Any

# What Go trims as white space. Python's own idea of it has four control characters more.
SPACES = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def to_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


class Int64(int):
    """Prints and counts like an int, but is another type to Go."""

    go_type = "int64"


class StringList(list[Any]):
    go_type = "[]string"


class IntList(list[Any]):
    go_type = "[]int"


class MapList(list[Any]):
    go_type = "[]map[string]interface {}"


class NilList(list[Any]):
    """A slice that was never allocated: empty to every operation, but `null` in JSON."""


class NilStringList(NilList, StringList):
    pass


class NilMapList(NilList, MapList):
    pass


class StringMap(dict[str, Any]):
    """Headers or a query: a missing key reads as "", and what walks ordinary maps does not enter it."""

    go_type = "map[string]string"


class Struct(dict[str, Any]):
    """Fields that JSON gives in this order, where a map's keys are sorted."""


class AnyMap(MutableMapping[Any, Any]):
    """A map with keys of any type, which JSON cannot hold. Unlike in a dict, 1, 1.0 and true are three keys."""

    go_type = "map[interface {}]interface {}"

    def __init__(self) -> None:
        self._entries: dict[tuple[type, Any], Any] = {}

    @staticmethod
    def _slot(key: Any) -> tuple[type, Any]:
        return str if isinstance(key, str) else type(key), key

    def __getitem__(self, key: Any) -> Any:
        return self._entries[self._slot(key)]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._entries[self._slot(key)] = value

    def __delitem__(self, key: Any) -> None:
        del self._entries[self._slot(key)]

    def __iter__(self) -> Iterator[Any]:
        return (key for _, key in self._entries)

    def __len__(self) -> int:
        return len(self._entries)


class NilMap(dict[str, Any]):
    """A map that was never allocated: empty to every operation, but `null` in JSON."""


class NilStringMap(NilMap, StringMap):
    pass


class Record:
    """A Go struct as expressions see it: fields by their Go names."""

    # Whether JSON gives those names with a small first letter, as when the struct has tags.
    small_json_names = True

    def __init__(self, go_type: str, **fields: Any) -> None:
        self.go_type = go_type
        self.fields = fields
