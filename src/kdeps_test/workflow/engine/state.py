"""What lasts for the process, and what belongs to one request alone."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from kdeps_test.errors import CannotRun
from kdeps_test.frozen import frozen
from kdeps_test.golang.durations import parse_duration
from kdeps_test.results import Location
from kdeps_test.workflow.engine.namespaces import Namespaces, Version
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.engine.stores import Database, SavedStore, Store
from kdeps_test.workflow.engine.trace import Trace, Visit
from kdeps_test.workflow.expr.limits import weigh
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.host.vault import Vault
from kdeps_test.workflow.model import Text, Workflow
from kdeps_test.workflow.runtime.runtime import Runtime

MAX_ROUNDS = 100_000  # of loops, items and attempts together, in one request
MAX_RESPONSE_SIZE = 128 << 20  # of all the `apiResponse` outputs of one request, as `weigh` counts
DEFAULT_SESSION_SECONDS = 30 * 60


class Shared:
    """What all the requests of a workflow share.

    With `private_home` nothing outlives the run: sessions are kept there, and memory is never saved.
    """

    def __init__(self, workflow: Workflow, runtime: Runtime, private_home: Path | None) -> None:
        self.workflow = workflow
        self.runtime = runtime
        self.has_components = any(not component.shipped for component in workflow.components.values())
        self.vault = Vault(workflow.manifest.parent, Surroundings(runtime.environ, runtime.folder))
        self.definitions: dict[str, Version] = {}  # the data of the reserved names, once it is used
        memory_path = "" if private_home else runtime.environ.get("KDEPS_MEMORY_DB_PATH", "")
        self.memory: Store = (
            {} if memory_path in ("", ":memory:") else SavedStore(Database(runtime.folder / memory_path, runtime))
        )
        self.stored_at: dict[str, Location | None] = {}  # the line that last set each key of the memory
        # What runs each agent of the agency, given the caller's state. None outside an agency.
        self.agents: Mapping[str, Callable[[State, Request], Any]] | None = None
        self.agent_name = ""  # empty for the workflow that takes the requests
        self.set_up: set[str] = set()  # the components whose setup commands have run
        self.set_up_lock = threading.Lock()
        self._sessions = _session_database(workflow, runtime, private_home)

    def forget(self) -> None:
        """Drop all stored values. This is only for a run with a private home, whose values are all its own."""
        self.memory = {}
        self.stored_at.clear()
        self.definitions.clear()
        if self._sessions:
            self._sessions.run("DELETE FROM kept")

    def share_memory_of(self, other: Shared) -> None:
        """The agents of an agency run in one process, which has one memory."""
        self.memory, self.stored_at = other.memory, other.stored_at

    def session(self, session_id: str) -> Store:
        if not (self._sessions and self.workflow.session and session_id):
            return {}
        lifetime = seconds(self.workflow.session.ttl)
        if lifetime is None:
            lifetime = DEFAULT_SESSION_SECONDS
        return SavedStore(self._sessions, session_id, lifetime if lifetime > 0 else math.inf)


@frozen
class RunningComponent:
    """The component call that is running."""

    component: str
    variables: Mapping[str, str]  # from its `.env`
    inputs: Mapping[str, Any]  # in editions where they are not kept in memory
    qualified_inputs: Mapping[str, Any]  # as `<component>.<input>`, those of the calls around it too


_NO_CALL = RunningComponent("", {}, {}, {})


class State:
    __slots__ = (
        "_id",
        "allowed_headers",
        "allowed_params",
        "call",
        "chat_details",
        "deadline",
        "depth",
        "error",
        "item_values",
        "iteration",
        "location",
        "namespaces",
        "outputs",
        "request",
        "response_size",
        "rounds",
        "session",
        "shared",
        "stored",
        "trace",
        "visit",
    )
    visit: Visit  # of the resource that is running

    def __init__(self, shared: Shared, request: Request, trace: Trace) -> None:
        self.shared = shared
        self.request = request
        self.trace = trace
        self.session = shared.session(request.session_id)
        self.outputs: dict[str, Any] = {}
        self.iteration: dict[str, Any] = {}  # the current item and round, and what `set()` puts beside them
        self.item_values: dict[str, list[Any]] = {}  # by the id of the resource that went through them
        self.stored: set[str] = set()  # the keys that this request has put into memory
        self.allowed_params: tuple[Text, ...] = ()
        self.allowed_headers: tuple[Text, ...] = ()
        self.call = _NO_CALL
        self.namespaces = Namespaces(shared.workflow, shared.runtime.environ, shared.definitions)
        self.chat_details: dict[str, str] = {}  # the model and backend of the last chat
        self.location: Location | None = None  # of the text that is being evaluated
        self.error = ""  # the message that `onError` sees
        limit = shared.workflow.run_timeout
        self.deadline = shared.runtime.clock.monotonic() + limit / 1e9 if limit else math.inf
        self.depth = 0
        self.rounds = 0
        self.response_size = 0
        self._id = ""

    def for_agent(self, shared: Shared, request: Request) -> State:
        """The state of another agent that this one calls. The trace and our limits span both."""
        inner = State(shared, request, self.trace)
        inner.visit, inner.depth, inner.rounds, inner.stored = self.visit, self.depth, self.rounds, self.stored
        return inner

    @property
    def id(self) -> str:
        if not self._id:
            import uuid  # noqa: PLC0415 - slow to import, and few requests read their id

            self._id = str(uuid.uuid4())
        return self._id

    @property
    def is_past_deadline(self) -> bool:
        """Whether the workflow's own time limit has cancelled the run."""
        return self.shared.runtime.clock.monotonic() >= self.deadline

    def count_round(self, cost: int = 1) -> None:
        self.rounds += cost
        if self.rounds > MAX_ROUNDS:
            raise CannotRun(
                f"the request passes the limit of {MAX_ROUNDS:,} rounds, items and attempts",
                self.visit.resource.location,
                f"lower {self.shared.workflow.keys.flow}loop.maxIterations, or give the case fewer items",
            )

    def count_response(self, data: Any) -> None:
        """Charge a response to the request's limit of size.

        Outputs that hold earlier outputs can double in each round, though no single expression builds much.
        """
        self.response_size += weigh(data, {})
        if self.response_size > MAX_RESPONSE_SIZE:
            raise CannotRun(
                f"the responses of the request pass the limit of {MAX_RESPONSE_SIZE:,} characters",
                help="look for a response that holds earlier ones, as `loop.results()` does inside its own loop",
            )


def seconds(duration: str) -> float | None:
    """A Go duration, or None if the text is not one."""
    try:
        return parse_duration(duration) / 1e9
    except ValueError:
        return None


def _session_database(workflow: Workflow, runtime: Runtime, private_home: Path | None) -> Database | None:
    settings = workflow.session
    if settings is None or settings.type == "memory" or settings.path == ":memory:":
        return None
    if private_home:
        return Database(private_home / "sessions.db", runtime)
    path = settings.path or Path(runtime.environ.get("HOME", ""), ".kdeps", "sessions.db")
    return Database(runtime.folder / path, runtime)
