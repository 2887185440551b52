"""Recording again changes the file no more than it must."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from kdeps_test.workflow.outbound.recording_file import Entry
from kdeps_test.workflow.outbound.sent import changes_every_time

_ABOUT_DELIVERY = re.compile(r"(?i)age|expires|via|cf-.*|x-amz-cf-.*|.*(rate-?limit|timing|time|-ms|cache|served-by).*")


def keep_unchanged(new: Sequence[Entry], old: Sequence[Entry]) -> list[Entry]:
    """One case's new recordings, with the old one in place of each that has not changed in substance."""
    by_request: dict[str, list[Entry]] = {}
    for entry in reversed(old):
        by_request.setdefault(_key(entry), []).append(entry)
    kept = []
    for entry in new:
        earlier = by_request.get(_key(entry))
        before = earlier.pop() if earlier else None
        kept.append(before if before and _substance(before) == _substance(entry) else entry)
    return kept


def _key(entry: Entry) -> str:
    return json.dumps([entry.get("request"), entry.get("keyless")], sort_keys=True, default=str)


def _substance(entry: Entry) -> dict[str, Any]:
    """What matters of a reply. A model words its answer to the same question anew each time, which is no change."""
    response: dict[str, Any] = entry.get("response", {})
    if "backend" in entry["request"]:
        return {"status": response.get("status"), "error": response.get("error")}
    headers = {
        name: value
        for name, value in response.get("headers", {}).items()
        if not (changes_every_time(name) or _ABOUT_DELIVERY.fullmatch(name))
    }
    return response | {"headers": headers}
