"""Measuring what changes of policies do to the calls in an audit log, or to everyday actions."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kdeps_test.frozen import frozen
from kdeps_test.policy.audit.calls import CannotReplay, LoggedCall, logged_call, with_places
from kdeps_test.policy.audit.deciding import BothPolicies
from kdeps_test.policy.audit.log import AuditLog, Event, LogCounts
from kdeps_test.policy.audit.tally import ChangedCall, Tally
from kdeps_test.policy.audit.tripwire import Tripwire
from kdeps_test.policy.compare.everyday import everyday_actions
from kdeps_test.policy.model import Action, Decision, Policy
from kdeps_test.policy.platforms.folding import fold
from kdeps_test.results import RuleImpact

# The outcomes of calls are remembered up to about this many bytes, over all the policies.
_REMEMBERED_BYTES = 100_000_000
_BYTES_FOR_A_CALL = 700


@frozen
class PolicyPair:
    """One policy before and after a change."""

    old: Policy
    new: Policy

    @property
    def is_edited(self) -> bool:
        return bool(self.old.source.value["spec"].plain() != self.new.source.value["spec"].plain())


@dataclass
class Impact:
    """What a change does to the calls of one policy. Each call is compared, not reproduced, or not replayable."""

    pair: PolicyPair
    rules: tuple[RuleImpact, ...] = ()
    compared: int = 0
    not_replayable: Counter[str] = field(default_factory=Counter)  # by the keys of `calls.REASONS`
    not_reproduced: int = 0  # the old policy does not give the recorded decision
    of_other_revisions: int = 0  # those of them that were recorded under other bytes than the old policy's
    changed_though_not_reproduced: int = 0
    locked_sessions: tuple[int, int] | None = None  # before and after, if either policy has a tripwire


@frozen
class LogImpact:
    """What the changes do to one log."""

    counts: LogCounts
    other_policies: Counter[str]  # the events whose `policyName` is that of none of the policies
    impacts: list[Impact]  # one for each policy that was measured


def impact_on_everyday_work(pair: PolicyPair, tracked_files: Iterable[str]) -> Impact:
    """Over the shipped list of everyday actions, and a read of each tracked file."""
    policies = BothPolicies(pair.old, pair.new)
    tally = Tally(policies)
    shipped = everyday_actions()
    reads = everyday_actions(tracked_files)[len(shipped) :]
    # The repository's own files come first, since they make the best examples.
    for action in [*_possibly_changed(pair, reads), *shipped]:
        outcome = policies.decide((action,))
        if outcome.is_judged and outcome.is_changed:
            tally.entry(outcome).count()
    return Impact(pair, tally.impacts(), compared=len(shipped) + len(reads))


def _possibly_changed(pair: PolicyPair, reads: list[Action]) -> list[Action]:
    """The reads whose path has some of the text of an edited rule. Deciding all of a large repository's is slow."""
    old, new = pair.old, pair.new
    if (old.restricts("files"), old.containing) != (new.restricts("files"), new.containing):
        return reads
    before, after = ({(rule.decision, rule.text): rule for rule in policy.files.all()} for policy in (old, new))
    edited = [before.get(key) or after[key] for key in before.keys() ^ after.keys()]
    if not edited:
        return []
    clues = re.compile("|".join({re.escape(fold(clue)) for rule in edited for clue in rule.pattern.clues}))
    return [read for read in reads if clues.search(fold(f"{read.workspace}/{read.text}"))]


def impact_on_log(file: str, measured: Sequence[PolicyPair], others: Sequence[PolicyPair] = ()) -> LogImpact:
    """Read the log once, and decide each event under the policy that it names, or under all if it names none.

    `others` are policies whose events are of no interest, such as those that did not change.
    """
    memory = _Memory()
    recipients = [_Recipient(pair, _Measurement(pair, memory)) for pair in measured]
    recipients += [_Recipient(pair, None) for pair in others]
    by_name = defaultdict(list)
    for recipient in recipients:
        for name in {recipient.pair.old.name, recipient.pair.new.name}:
            by_name[name].append(recipient)
    log, other_policies = AuditLog(file), Counter[str]()
    for event in log.events():
        name = event.get("policyName") or ""
        named = by_name.get(name, []) if name else recipients
        if name and not named:
            other_policies[name] += 1
        # Copies of a policy often keep its name, and then the digest tells them apart.
        exact = [recipient for recipient in named if recipient.digest == (event.get("policySha256") or None)]
        for recipient in exact or named:
            recipient.take(event)
    impacts = [recipient.measurement.impact() for recipient in recipients if recipient.measurement]
    return LogImpact(log.counts, other_policies, impacts)


@dataclass(frozen=True, slots=True)
class _Decided:
    """The little that has to be remembered of an outcome."""

    is_judged: bool
    old_decision: Decision
    old_rule: str
    new_decision: Decision
    new_rule: str
    entry: ChangedCall | None  # None if the decision is the same


class _Memory:
    """Most calls in a log are repeats. This remembers their outcomes, and forgets them all when it is full."""

    def __init__(self) -> None:
        self.outcomes: dict[tuple[_Measurement, LoggedCall], _Decided] = {}
        self._size = 0

    def keep(self, measurement: _Measurement, call: LoggedCall, decided: _Decided) -> None:
        if self._size > _REMEMBERED_BYTES:
            self.outcomes.clear()
            self._size = 0
        self._size += sum(_BYTES_FOR_A_CALL + 2 * len(action.text) for action in call.actions)
        self.outcomes[measurement, call] = decided


class _Measurement:
    """Counts the events of one policy."""

    def __init__(self, pair: PolicyPair, memory: _Memory) -> None:
        self._impact = Impact(pair)
        self._policies = BothPolicies(pair.old, pair.new)
        self._tally = Tally(self._policies)
        self._memory = memory
        self._old_tripwire = Tripwire(pair.old)
        self._new_tripwire = Tripwire(pair.new)

    def count(self, event: Event, is_of_other_revision: bool) -> None:
        impact = self._impact
        try:
            decided = self._decide(logged_call(event))
        except CannotReplay as refusal:
            impact.not_replayable[refusal.reason] += 1
            self._note_as_recorded(event)
            return
        if decided.old_decision != event["decision"]:
            impact.not_reproduced += 1
            impact.of_other_revisions += is_of_other_revision
            impact.changed_though_not_reproduced += decided.entry is not None
            self._note_as_recorded(event)
            return
        impact.compared += 1
        if decided.entry:
            decided.entry.count()
        self._old_tripwire.note(event, decided.old_decision, decided.old_rule)
        self._new_tripwire.note(event, decided.new_decision, decided.new_rule)

    def impact(self) -> Impact:
        self._impact.rules = self._tally.impacts()
        if self._old_tripwire.is_armed or self._new_tripwire.is_armed:
            self._impact.locked_sessions = (self._old_tripwire.locked_sessions(), self._new_tripwire.locked_sessions())
        return self._impact

    def _decide(self, call: LoggedCall) -> _Decided:
        decided = self._memory.outcomes.get((self, call))
        if decided is None:
            outcome = self._policies.decide(with_places(call))
            before, after = outcome.before, outcome.after
            entry = self._tally.entry(outcome) if outcome.is_changed else None
            decided = _Decided(outcome.is_judged, before.decision, before.rule, after.decision, after.rule, entry)
            self._memory.keep(self, call, decided)
        if not decided.is_judged:
            raise CannotReplay("unjudged")
        return decided

    def _note_as_recorded(self, event: Event) -> None:
        for tripwire in (self._old_tripwire, self._new_tripwire):
            tripwire.note(event, event["decision"], event.get("rule") or "")


class _Recipient:
    """A policy that events can belong to."""

    def __init__(self, pair: PolicyPair, measurement: _Measurement | None) -> None:
        self.pair = pair
        self.measurement = measurement
        self.digest = _digest(Path(pair.old.source.file))

    def take(self, event: Event) -> None:
        if self.measurement:
            recorded = event.get("policySha256")
            self.measurement.count(event, is_of_other_revision=bool(recorded and self.digest not in ("", recorded)))


def _digest(file: Path) -> str:
    """The file's SHA-256, or nothing for a pipe, which cannot be read again."""
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else ""
