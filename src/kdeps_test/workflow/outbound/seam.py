"""Who answers a call: a stub, else the recordings when replaying, else the network."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kdeps_test.errors import InputError
from kdeps_test.results import Case, Finding, Location
from kdeps_test.suites import Emit, Job
from kdeps_test.workflow.outbound.calls import Call, Reply, TransportError
from kdeps_test.workflow.outbound.credentials import Credentials, credentials_in
from kdeps_test.workflow.outbound.exchanges import Exchange
from kdeps_test.workflow.outbound.matching import Sent
from kdeps_test.workflow.outbound.replay import Replay
from kdeps_test.workflow.outbound.stubs import Stubs

if TYPE_CHECKING:
    from kdeps_test.workflow.outbound.recorder import Recorder

RECORDINGS = "kdeps-test.recordings.yaml"


class Seam:
    def __init__(self, job: Job, emit: Emit) -> None:
        """Raises `InputError` for a faulty stub or recording."""
        self.secrets: set[str] = set()
        self._job = job
        self._emit = emit
        self._path = job.file.with_name(RECORDINGS)
        self._guessed_secrets: set[str] = set()
        self.stubs = Stubs(job.settings)
        if job.base_url and (stub := next(iter(self.stubs), None)):
            message = "stubs cannot reach into the server at `base-url`, which calls its real upstreams"
            emit(Finding("warning", "stubs-ignored", message, stub.node.location, "leave such cases out with `filter`"))
            self.stubs = Stubs(None)
        self.replay: Replay | None = None
        self._recorder: Recorder | None = None
        mode = "off" if job.base_url else job.recordings
        if mode == "record":
            from kdeps_test.workflow.outbound.recorder import Recorder

            self._recorder = Recorder(self._path, partial=bool(job.name_filter))
        elif mode == "replay" or (mode == "auto" and self._path.exists()):
            self.replay = Replay(self._path)

    @property
    def upstreams(self) -> tuple[str, ...]:
        replayed = self.replay and self._path.exists()
        uses = {
            "live": self._job.base_url,
            "recorded": self._recorder,
            "replayed": replayed,
            "stubbed": any(self.stubs),
        }
        return tuple(word for word, used in uses.items() if used)

    @property
    def has_stand_ins(self) -> bool:
        return self.replay is not None or any(self.stubs)

    def start_case(self, name: str) -> None:
        for part in (self.stubs, self.replay, self._recorder):
            if part:
                part.start_case(name)

    def stand_in(self, call: Call) -> Exchange | None:
        """The stub or recording for the call, or None if it is to go live. A replay's miss raises `CannotRun`."""
        if not self.upstreams and not self.replay:
            return None
        self._guessed_secrets.update(credentials_in(call))
        sent = Sent.of(call)
        if (stub := self.stubs.find(call, sent)) or not self.replay:
            return stub
        # The second try is for a secret of several words, which the mark in a recording does not stand for.
        if recording := self.replay.find(sent) or self.replay.find(Sent(*self.scrub(list(sent)))):
            return recording
        raise self.replay.miss(call, sent, self.scrub)

    def go_live(self, call: Call) -> Reply:
        from kdeps_test.workflow.outbound import transport

        try:
            reply = transport.exchange(call)
        except TransportError as error:
            self._record(call, error)
            raise
        self._record(call, reply)
        return reply

    def _record(self, call: Call, outcome: Reply | TransportError) -> None:
        if self._recorder:
            self._recorder.add(Sent.of(call), outcome)

    def scrub(self, value: Any) -> Any:
        return Credentials(self.secrets, self._guessed_secrets).scrub(value)

    def finish(self, cases: Sequence[Case]) -> None:
        ran_all = not (self._job.name_filter or self._job.first_case) and all(c.status != "skipped" for c in cases)
        passed = bool(cases) and not self._job.first_case and all(case.status == "passed" for case in cases)
        if self.replay and ran_all:
            for finding in self.replay.unused(cases):
                self._emit(finding)
        for finding in self.stubs.unused() if ran_all and passed else ():
            self._emit(finding)
            passed = False
        if self._recorder and cases and self._recorder.has_work():
            self._save(self._recorder, passed=passed)

    def _save(self, recorder: Recorder, *, passed: bool) -> None:
        if not passed:
            message = f"nothing was saved to {RECORDINGS}, because the suite did not pass"
            advice = "mend the cases and record again, or record those that pass with `--filter`"
            self._emit(Finding("warning", "not-recorded", message, Location(str(self._job.file)), advice))
            return
        try:
            recorder.save(Credentials(self.secrets, self._guessed_secrets), self._emit)
        except InputError as error:
            self._emit(Finding("error", "not-recorded", error.message, error.location, error.help))
