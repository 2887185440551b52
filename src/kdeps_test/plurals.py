"""Counts in messages."""

from collections.abc import Sequence


def plural(count: int, noun: str) -> str:
    """Write a count with its noun: "1 case", "2 cases", "3 policies"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun[:-1]}ies" if noun.endswith("cy") else f"{count} {noun}s"


def first_few(names: Sequence[str]) -> str:
    """List the first three names and count the rest: "a, b, c and 2 more"."""
    listed, rest = ", ".join(names[:3]), names[3:]
    return f"{listed} and {len(rest)} more" if rest else listed
