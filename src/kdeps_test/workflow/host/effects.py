"""Which actions have effects outside our process. When `init` tries a case, it stops short of them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from kdeps_test.errors import CannotRun
from kdeps_test.results import Location

NOT_TRIED = "the case was stopped, since"
# Any other type counts as having effects. These call out only through the runtime, which lets a stub answer or stops.
_WITHOUT_EFFECTS = frozenset(("chat", "httpClient", "http_request", "calculator", "twiml"))


def stopped(effect: str, location: Location | None) -> CannotRun:
    """`effect` continues the words "it would"."""
    return CannotRun(f"{NOT_TRIED} it would {effect}", location)


def refuse_effects(name: str, fields: Mapping[str, Any], location: Location) -> None:
    """Raise `CannotRun`, unless the built-in resource type or shipped component of this name has no effects."""
    if name not in _WITHOUT_EFFECTS:
        raise stopped(f"run `{name}`", location)
    if fields.get("saveTo"):
        raise stopped("save a download", location)
