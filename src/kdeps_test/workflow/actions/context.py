"""All that an action may ask of the request that runs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Generic, Protocol

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen_unique
from kdeps_test.workflow.actions.layouts import Layout, Spec
from kdeps_test.workflow.model import Action, Workflow
from kdeps_test.workflow.runtime.runtime import Runtime


@frozen_unique
class Upload:
    """A file that came with the request."""

    field: str
    name: str  # without its folders
    content_type: str
    path: str  # a file that holds the content until the request ends


@frozen_unique
class ShippedComponent(Generic[Spec]):
    """A component that comes with later kdeps. `run` gets inputs that are evaluated already."""

    name: str
    inputs: Layout[Spec] | None = None  # with `run`, None for one that is not built
    run: Callable[[Action[Spec], ActionContext], Any] | None = None
    required: tuple[str, ...] = ()


class ActionContext(Protocol):
    """Evaluation uses the names that kdeps gives this kind of action, and fails with a `ResourceError`.

    Pass fields on as they were loaded: a `Text` lets the report point at its line, and a slice of one does not.
    """

    @property
    def workflow(self) -> Workflow: ...

    @property
    def runtime(self) -> Runtime: ...

    @property
    def uploads(self) -> tuple[Upload, ...]: ...

    @property
    def deadline(self) -> float:
        """When the workflow's own limit cancels the run, on the runtime's monotonic clock. It may be infinite."""

    def text(self, source: str) -> str:
        """Action text: as written unless it has `{{`. A lone block gives its plain print."""

    def interpolate(self, source: str) -> Any:
        """As `text`, but a lone block keeps its value's type."""

    def guess(self, source: str) -> Any:
        """Literal text, an expression or an interpolation, whichever kdeps takes it for."""

    def guess_without_scope(self, source: str) -> Any:
        """As `guess`, with none of kdeps' functions and nothing of the request in scope."""

    def recall(self, key: str) -> Any:
        """A value in memory, or None."""

    def remember(self, key: str, value: Any) -> bool:
        """Save a value in memory, through JSON. False if JSON cannot hold it."""

    def pass_over(self, error: ResourceError) -> None:
        """Note a failure that kdeps ignores, for the report of a case that fails."""

    def suspect(self, error: ResourceError) -> None:
        """Note a failure that kdeps makes an ordinary output of. If the case fails, it is named as the cause."""

    def has_resource(self, resource_id: str) -> bool: ...

    def shipped_component(self, name: str) -> ShippedComponent[Any] | None:
        """The component of this name that comes with kdeps, if there is one."""

    def run_tool(self, resource_id: str) -> Any:
        """Run a resource without its `validations`, `requires` or `onError`, and do not store its output."""

    def call_component(self, name: str, inputs: Mapping[str, Any]) -> Any:
        """Call a local or global component with inputs that are not evaluated, and do not store its result."""
