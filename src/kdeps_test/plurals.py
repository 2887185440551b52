"""Counts in messages."""


def plural(count: int, noun: str) -> str:
    """Write a count with its noun: "1 case", "2 cases", "3 policies"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun[:-1]}ies" if noun.endswith("cy") else f"{count} {noun}s"
