"""Which of the suites that exist this run takes, and in what order."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kdeps_test.config.options import Options
from kdeps_test.config.settings import Settings, absolute
from kdeps_test.discovery.pairing import Discovery, Found
from kdeps_test.errors import InputError
from kdeps_test.results import Finding, Location, Shard, Suite

# These events give a job secrets and a token that can write, while a checkout may hold a stranger's code.
_PRIVILEGED_EVENTS = ("pull_request_target", "workflow_run")


class Selection(NamedTuple):
    suites: list[Found]
    named: dict[Path, list[Found]]  # all that each path given by hand yields, whether or not this run takes it

    def barren_paths(self, ran: list[Suite], filtered: bool) -> Iterator[Finding]:
        """A path named by hand must yield a case, also where a filter or a shard leaves its suites out."""
        counted = {suite.file: bool(suite.cases) for suite in ran if suite.cases or not filtered}

        def has_cases(suite: Found) -> bool:
            return counted[str(suite.file)] if str(suite.file) in counted else suite.may_hold_cases()

        for path, found in self.named.items():
            if not os.path.exists(path):
                yield Finding("error", "missing-path", "no such file or folder", Location(str(path)), "check the path")
            elif not any(map(has_cases, found)):
                advice = "name a workflow that has `tests:`, a cases file, or a folder that holds one"
                yield Finding("error", "no-cases", "this path yields no case", Location(str(path)), advice)


def discover(options: Options, settings: Settings, root: Path, start: Path) -> Selection:
    """Every suite under the options' paths, policies first."""
    discovery = Discovery(root, settings)
    named = {path: discovery.suites(path) for path in (absolute(given, start) for given in options.paths)}
    found = [suite for suites in named.values() for suite in suites]
    if options.policy and options.cases:
        pair = Found("policy", absolute(options.cases, start), absolute(options.policy, start))
        found = [pair, *(suite for suite in found if suite.file not in (pair.file, pair.policy))]
        if pair.file == pair.policy:
            named[pair.file] = [pair]
    elif not named:
        found = discovery.suites(start)
    unique = {suite.file: suite for suite in found}
    return Selection(sorted(unique.values(), key=lambda suite: (suite.kind, suite.file)), named)


def in_share(subject: Path, root: Path, shard: Shard | None) -> bool:
    """By the path alone, so other suites do not move it; and a policy's suites stay together for its coverage."""
    if shard is None:
        return True
    from hashlib import sha256

    digest = sha256(os.fsencode(os.path.relpath(subject, root))).digest()
    return int.from_bytes(digest[:8]) % shard.total == shard.number - 1


def trusted(suite: Found, options: Options) -> Found:
    event = os.environ.get("GITHUB_EVENT_NAME")
    if suite.kind == "policy" or options.only == "workflow" or event not in _PRIVILEGED_EVENTS:
        return suite
    message = f"a workflow suite runs code from the checkout, so it is not run under {event} unless asked for"
    advice = "set `only: policy`, or `only: workflow` if you trust this checkout with the job's secrets"
    return suite._replace(error=InputError(message, Location(str(suite.file)), advice))
