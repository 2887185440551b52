"""The plan of a run: its options, its settings and its suites. `base` makes a second one for the base revision."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import field
from pathlib import Path

from kdeps_test.config.options import Options
from kdeps_test.config.settings import Settings
from kdeps_test.discovery.search import Search
from kdeps_test.frozen import frozen
from kdeps_test.kinds import KINDS
from kdeps_test.policy.discovery.policy_globs import is_shared
from kdeps_test.policy.kind import POLICY
from kdeps_test.suites import Candidate, Found
from kdeps_test.system.paths import absolute, within


@frozen
class Plan:
    flags: Options  # what flags or action inputs gave
    options: Options  # the same over those of the settings
    settings: Settings
    suites: list[Found]  # in the order of the reports; `only` and `shard` are yet to be applied
    named: dict[Path, list[Found]] = field(default_factory=dict)  # what each path of `paths` yields
    left_out: dict[str, list[Candidate]] = field(default_factory=dict)  # by the settings key that hides them
    searched: list[Path] = field(default_factory=list)  # the folders in which suites were sought
    compat: bool = False  # `workflow test` or `policy test`: do as the real tool does, and no more
    effects: bool = True  # False when `init` tries cases

    def policies(self) -> dict[Path, list[Found]]:
        """Each policy, with the suites that test it."""
        grouped: dict[Path, list[Found]] = defaultdict(list)
        for suite in self.suites:
            if suite.policy:
                grouped[suite.policy] += [] if suite.lacks_cases_file else [suite]
        return dict(grouped)


def plan_run(flags: Options, root: Path, start: Path) -> Plan:
    """Read the settings, and find every suite under the options' paths. Relative paths hang from `start`."""

    def place(path: str) -> Path:
        return within(root, absolute(path, start))

    if flags.settings:
        settings = Settings(place(flags.settings))
    else:
        settings = Settings.find(start, root, [place(path) for path in flags.paths])
    options = flags.over(settings.options())
    search = Search(root, settings)
    named = {path: search.suites(path) for path in map(place, options.paths)}
    found = [suite for suites in named.values() for suite in suites]
    searched = [path for path in named if path.is_dir()]
    if options.policy and options.cases:
        cases = place(options.cases)
        pair = Found(POLICY, cases, place(options.policy), is_shared=is_shared(settings.entry(POLICY, cases)))
        found = [pair, *(suite for suite in found if suite.is_shared or suite.file not in (pair.file, pair.policy))]
        if pair.lacks_cases_file:
            named[pair.file] = [pair]
    elif not named:
        found, searched = search.suites(start), [start]
    unique = {(suite.file, suite.policy if suite.is_shared else None): suite for suite in found}
    suites = sorted(unique.values(), key=lambda suite: (KINDS.index(suite.kind), suite.file, suite.subject))

    hidden = {"exclude": [candidate for folder in searched for candidate in search.excluded(folder)]}
    selector = next((name for name in ("paths", "policy") if name in options.from_settings), None)
    if selector:
        # A part runs whenever its suite does, so only the suite can be left out in this way.
        hidden[selector] = [candidate for candidate in search.scan(start).candidates if not candidate.is_part]
    return Plan(flags, options, settings, suites, named, _not_among(suites, hidden), searched)


def plan_one(suite: Found, flags: Options) -> Plan:
    """For `workflow test` and `policy test`, which use settings and recordings only when asked to."""
    settings = Settings(absolute(flags.settings) if flags.settings else None)
    options = flags.over(settings.options(), defaults={"recordings": "off", "download-models": True})
    return Plan(flags, options, settings, [suite], compat=True)


def _not_among(suites: list[Found], hidden: dict[str, list[Candidate]]) -> dict[str, list[Candidate]]:
    """The files that no suite uses, each under the first key that hides it."""
    seen = {path for suite in suites for path in (suite.file, suite.subject)}
    left_out: dict[str, list[Candidate]] = {}
    for key, candidates in hidden.items():
        for candidate in candidates:
            if candidate.path not in seen:
                seen.add(candidate.path)
                left_out.setdefault(key, []).append(candidate)
    return left_out
