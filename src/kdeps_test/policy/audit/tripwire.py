"""Estimating how many of the logged sessions a policy's tripwire locks."""

from __future__ import annotations

import math
from collections import defaultdict

from kdeps_test.policy.audit.log import Event, event_time
from kdeps_test.policy.model import Policy

_COUNTED_RULES = (
    "files.",
    "commands.",
    "mcp.",
    "posture.",
    "secrets.",
    "builtin.",
    "error.unparseable",
    "error.tooComplex",
    "error.commandTooLarge",
)
_DEFAULT_DENIALS = 3
_SECONDS = {"s": 1, "m": 60, "h": 3600}


class Tripwire:
    def __init__(self, policy: Policy) -> None:
        block = policy.source.get("spec", "session", "tripwire")
        settings = (block.plain() if block else None) or {}
        self.is_armed = block is not None and settings.get("enabled", True)
        self._most_denials = int(settings.get("maxDenials", _DEFAULT_DENIALS))
        window = settings.get("window")
        self._window = int(window[:-1]) * _SECONDS[window[-1]] if window else math.inf
        self._denials: dict[str, list[float]] = defaultdict(list)

    def note(self, event: Event, decision: str, rule: str) -> None:
        """Take note of the policy's decision on an event."""
        if self.is_armed and decision == "deny" and event.get("session") and rule.startswith(_COUNTED_RULES):
            self._denials[event["session"]].append(event_time(event))

    def locked_sessions(self) -> int:
        return sum(map(self._locks, self._denials.values()))

    def _locks(self, times: list[float]) -> bool:
        ordered = sorted(times)  # logs that were put together need not be in order
        spans = zip(ordered, ordered[self._most_denials - 1 :], strict=False)
        return any(last - first <= self._window for first, last in spans)
