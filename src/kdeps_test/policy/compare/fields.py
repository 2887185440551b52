"""Edits of the fields that decide no action, but say how and where a policy is enforced."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.golang.durations import parse_duration
from kdeps_test.policy.compare.text_changes import Effect, TextChange, changed_line
from kdeps_test.policy.model import Policy

_TRIPWIRE = "spec.session.tripwire"
_DEFAULT_MAX_DENIALS = 3


@frozen
class FieldChange:
    effect: Effect
    text: TextChange
    reason: str


def field_changes(old: Policy, new: Policy) -> Iterator[FieldChange]:
    fields = _Fields(old, new)
    yield from fields.fixed("metadata.name", "endpoints pull a policy by its name, so they get other rules or none")
    yield from fields.fixed(
        "spec.audit.sink", "the audit log no longer goes to its earlier address", shown=_without_credentials
    )
    if _minimum_version(old) != _minimum_version(new):
        yield from fields.fixed("spec.minimumVersion", "it changes which versions of the hook may enforce the policy")
    yield from _tripwire_changes(fields)
    yield from fields.ranked("spec.sync.shipEvery", _interval, "the audit log is shipped less often, or not at all")
    yield from fields.ranked("spec.sync.pullEvery", _interval, "endpoints pull the policy less often, or not at all")
    yield from fields.noted("spec.session.briefing.enabled", default=True)
    yield from fields.noted("spec.session.briefing.message")
    yield from fields.noted("metadata.labels")


def _minimum_version(policy: Policy) -> str:
    return (policy.minimum_version or "").removeprefix("v")


def _tripwire_changes(fields: _Fields) -> Iterator[FieldChange]:
    was_on, is_on = _has_tripwire(fields.old), _has_tripwire(fields.new)
    if was_on != is_on:
        location = changed_line(fields.old, fields.new, f"{_TRIPWIRE}.enabled".split("."))
        if is_on:
            yield FieldChange("tightens", TextChange("session.tripwire", "off", "on", location), "")
        else:
            text = TextChange("session.tripwire", "on", "off", location)
            yield FieldChange("loosens", text, "no number of denials locks a session any more")
    if not (was_on and is_on):
        return
    reason = "it takes more denials to lock a session"
    yield from fields.ranked(f"{_TRIPWIRE}.maxDenials", int, reason, default=_DEFAULT_MAX_DENIALS)
    if _value(fields.new, f"{_TRIPWIRE}.maxDenials") == 1:  # the first denial locks, whatever the window is
        yield from fields.noted(f"{_TRIPWIRE}.window")
    else:
        yield from fields.ranked(f"{_TRIPWIRE}.window", _window_looseness, "the tripwire forgets a denial sooner")


def _has_tripwire(policy: Policy) -> bool:
    block = _value(policy, _TRIPWIRE)
    return block is not None and bool(block.get("enabled", True))


def _window_looseness(window: str | None) -> float:
    """A shorter window is looser. Without one, denials count for the whole session."""
    return -math.inf if window is None else -parse_duration(window)


def _interval(duration: str | None) -> tuple[int, int]:
    """Orders intervals from the strictest. An interval that is not set counts as long, and zero turns it off."""
    if duration is None:
        return 1, 0
    length = parse_duration(duration)
    return (0, length) if length else (2, 0)


def _value(policy: Policy, path: str, default: Any = None) -> Any:
    node = policy.source.get(*path.split("."))
    return node.plain() if node else default


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {text}" for key, text in value.items())
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _without_credentials(url: str | None) -> str:
    """A sink's address without its user, password and query values, any of which may be a credential."""
    text = re.sub(r"(?<=//)[^/?#]*@", "***@", url or "")
    return re.sub(r"([?&][^=&]*=)[^&]*", r"\1***", text)


@frozen
class _Fields:
    """Each method yields the change of one field, if it has changed."""

    old: Policy
    new: Policy

    def fixed(self, path: str, reason: str, shown: Callable[[Any], str] = _as_text) -> Iterator[FieldChange]:
        """Setting the field tightens. Changing it or dropping it loosens."""
        was, now = _value(self.old, path), _value(self.new, path)
        if was == now:
            return
        text = self._text_change(path, shown(was), shown(now))
        yield FieldChange("tightens", text, "") if was is None else FieldChange("loosens", text, reason)

    def ranked(
        self, path: str, looseness: Callable[[Any], Any], reason: str, default: Any = None
    ) -> Iterator[FieldChange]:
        """The field's values can be ordered from the strictest to the loosest."""
        was, now = _value(self.old, path, default), _value(self.new, path, default)
        text = self._text_change(path, _as_text(was), _as_text(now))
        if looseness(now) > looseness(was):
            yield FieldChange("loosens", text, reason)
        elif looseness(now) < looseness(was):
            yield FieldChange("tightens", text, "")

    def noted(self, path: str, default: Any = None) -> Iterator[FieldChange]:
        """The field enforces nothing, but a reviewer should see it change."""
        was, now = _value(self.old, path, default), _value(self.new, path, default)
        if (was or None) != (now or None):
            yield FieldChange("informs", self._text_change(path, _as_text(was), _as_text(now)), "")

    def _text_change(self, path: str, was: str, now: str) -> TextChange:
        return TextChange(path.removeprefix("spec."), was, now, changed_line(self.old, self.new, path.split(".")))
