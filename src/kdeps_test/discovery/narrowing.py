"""What the settings left out of a run. A pull request can edit them, so no report may keep quiet about it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from kdeps_test.discovery.plan import Plan
from kdeps_test.discovery.selection import in_shard, is_wanted
from kdeps_test.plurals import plural
from kdeps_test.results import Finding
from kdeps_test.system.paths import relative_name

_MOST_NAMED = 20


def narrowing_notices(plan: Plan, root: Path, filtered_out: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    """A notice for each key that left something out. `filtered_out` has the names of cases, by their suite's file."""
    options = plan.options

    def shown(path: str | Path) -> str:
        return relative_name(path, root)

    for key, candidates in plan.left_out.items():
        if paths := [candidate.path for candidate in candidates if is_wanted(candidate.kind, options)]:
            yield _notice(plan, key, "file", list(map(shown, paths)), paths[0])
    if "shard" in options.from_settings:
        wanted = [suite for suite in plan.suites if is_wanted(suite.kind, options)]
        if others := [shown(suite.file) for suite in wanted if not in_shard(suite.subject, root, options.shard)]:
            yield _notice(plan, "shard", "suite", others)
    if "filter" in options.from_settings:
        names = [f'"{name}" in {shown(file)}' for file, cases in filtered_out.items() for name in cases]
        if names:
            yield _notice(plan, "filter", "case", names)


def _notice(plan: Plan, key: str, noun: str, names: Sequence[str], example: Path | None = None) -> Finding:
    more = f", and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    message = f"`{key}` in the settings left out {plural(len(names), noun)}: {', '.join(names[:_MOST_NAMED])}{more}"
    return Finding("notice", "left-out", message, plan.settings.location_of(key, example))
