"""How a change can ask less of many policies at once, through the cases file that they share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.policy.cases.checking import Trial, load_trials
from kdeps_test.policy.compare.moves import find_moves
from kdeps_test.policy.discovery.policy_globs import policy_globs
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.policy.model import Policy, is_looser
from kdeps_test.results import Change, Finding, Location
from kdeps_test.suites import SuiteKind, SuiteList


def weakened_sharing(
    kind: SuiteKind, then: SuiteList, now: SuiteList, today: Callable[[Path], Path]
) -> Iterator[Finding]:
    """An error for each way in which a cases file binds less than in the base. `today` maps paths to the checkout."""
    earlier = {today(suite.file): suite for suite in then.suites if suite.kind is kind}
    current = {suite.file: suite for suite in now.suites if suite.kind is kind}
    # A shared file that is gone may have been renamed or split, so the new ones take over its duties.
    newcomers = [file for file, suite in current.items() if suite.is_shared and file not in earlier]
    for file, suite in earlier.items():
        if file not in current and not suite.is_shared:
            continue
        successors = [file] if file in current else newcomers
        entry = then.settings.entry(kind, suite.file)
        entries = {successor: now.settings.entry(kind, successor) for successor in successors}
        if not _at_least(entry):
            for switch in filter(None, map(_at_least, entries.values())):
                message = "at-least is newly on, so a stricter decision passes too"
                yield _lowered(message, switch.entry_location, _change(file, "at-least", "false", "true"))
        if not suite.is_shared:
            continue
        if not successors:
            message = f"the cases of {file.name} no longer run against the policies"
            yield _lowered(message, Location(str(file)), _change(file, "policy", _written(entry), ""))
            continue
        yield from _weakened_cases(suite.file, entry, entries)
        for successor in successors:
            yield from _narrowed(kind, then, now, suite.file, successor, today)
        yield from _moved_away(then, now, suite.file, successors, today)


def _at_least(entry: Node | None) -> Node | None:
    """The switch, if it is on."""
    switch = entry.get("at-least") if entry else None
    return switch if switch and switch.value else None


def _written(entry: Node | None) -> str:
    return ", ".join(glob.text for glob in policy_globs(entry))


def _change(cases_file: Path, part: str, old: str, new: str) -> Change:
    return Change("loosens", "policy", cases_file.name, part, old, new)


def _lowered(message: str, location: Location, change: Change) -> Finding:
    return Finding("error", "lowered-gate", message, location, change=change)


def _narrowed(
    kind: SuiteKind, then: SuiteList, now: SuiteList, earlier: Path, file: Path, today: Callable[[Path], Path]
) -> Iterator[Finding]:
    """Find the policies that the cases no longer reach, and globs that will reach fewer of the policies to come."""
    entry = now.settings.entry(kind, file)
    where = entry.nearest(["policy"]).entry_location if entry else Location(str(file))
    old_entry = then.settings.entry(kind, earlier)
    old_globs = [replace(glob, folder=today(glob.folder)) for glob in policy_globs(old_entry)]
    change = _change(file, "policy", _written(old_entry), _written(entry))
    bound = {suite.policy for suite in now.suites if suite.file == file}
    excluded_before = {today(hidden.path) for hidden in then.left_out.get("exclude", ())}
    known = {*now.policies(), *(hidden.path for hidden in now.left_out.get("exclude", ()) if hidden.is_policy)}
    known |= {today(suite.policy) for suite in then.suites if suite.policy}
    for glob in old_globs:
        matches = [glob.path] if glob.is_one_file else glob.files()
        freed = [path for path in matches if path in known and path.exists()]
        freed = [path for path in freed if path not in bound and path not in excluded_before]
        has_moved_with_its_folder = not matches and change.old == change.new
        if has_moved_with_its_folder:
            continue
        if freed:
            names = ", ".join(_shown(path, glob.folder) for path in freed)
            shown = replace(change, new=f"{change.new}, without {names}") if change.old == change.new else change
            yield _lowered(f"the cases of {file.name} no longer run against {names}", where, shown)
        elif not glob.is_one_file and not glob.is_covered_by(policy_globs(entry)):
            yield _lowered(f"the cases of {file.name} no longer run against every policy in {glob.text}", where, change)


def _moved_away(
    then: SuiteList, now: SuiteList, earlier: Path, successors: list[Path], today: Callable[[Path], Path]
) -> Iterator[Finding]:
    """Find the policies that were moved or renamed, so that the shared cases no longer reach them."""
    was_bound = [suite.policy for suite in then.suites if suite.file == earlier and suite.policy]
    removed = _loaded(path for path in was_bound if not today(path).exists())
    if not removed:
        return
    in_base = {today(path) for path in then.policies()}
    added = _loaded(path for path in now.policies() if path not in in_base)
    for target in find_moves(removed, added).values():
        if not any(suite.file in successors for suite in now.policies()[target]):
            message = f'the policy "{added[target].name}" was moved out of reach of the cases of {earlier.name}'
            change = Change("loosens", "policy", added[target].name, f"cases of {earlier.name}", "run", "not run")
            yield _lowered(message, Location(str(target)), change)


def _loaded(paths: Iterable[Path]) -> dict[Path, Policy]:
    policies = {}
    for path in paths:
        with suppress(InputError):  # it has failed a run already
            policies[path] = load_policy(path)
    return policies


def _shown(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name


def _weakened_cases(earlier: Path, entry: Node | None, successors: dict[Path, Node | None]) -> Iterator[Finding]:
    """Find shared cases that are gone or expect less. A team's own case is no substitute: it binds no other team."""
    try:
        old_trials = load_trials(earlier, entry)
        new_trials = [trial for file, settings in successors.items() for trial in load_trials(file, settings)]
    except InputError:
        return  # an invalid file has failed either this run, or that of the base
    by_identity = defaultdict(list)
    for trial in new_trials:
        by_identity[trial.identity].append(trial)
    for trial in old_trials:
        kept = by_identity[trial.identity]
        if not kept:
            message = f"{_told(trial)} is gone: no shared case has its action"
            file = next(iter(successors))
            change = _change(file, "case", trial.masked_name(), "")
            yield Finding("error", "removed-case", message, Location(str(file)), change=change)
            continue
        where = kept[0].case.expect_location
        if all(is_looser(other.case.expect, trial.case.expect) for other in kept):
            message = f"{_told(trial)} expected {trial.case.expect}, and now expects {kept[0].case.expect}"
            change = _change(earlier, f"case {trial.masked_name()}", trial.case.expect, kept[0].case.expect)
            yield Finding("error", "loosened", message, where, change=change)
        elif trial.pin and not any(other.pin for other in kept):
            change = _change(earlier, f"rule of the case {trial.masked_name()}", trial.pin.text, "")
            yield _lowered(f"{_told(trial)} is no longer pinned to a rule", where, change)


def _told(trial: Trial) -> str:
    return f'the shared case "{trial.masked_name()}" ({trial.case.expect_location})'
