"""All that an action may ask of the request that runs it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from kdeps_test.workflow.engine.request import Upload
    from kdeps_test.workflow.model import Workflow
    from kdeps_test.workflow.runtime.runtime import Runtime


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

    def text(self, source: str) -> str:
        """Action text: as written unless it has `{{`. A lone block gives its plain print."""

    def interpolate(self, source: str) -> Any:
        """As `text`, but a lone block keeps its value's type."""

    def guess(self, source: str) -> Any:
        """Literal text, an expression or an interpolation, whichever kdeps takes it for."""

    def recall(self, key: str) -> Any:
        """A value in memory, or None."""

    def remember(self, key: str, value: Any) -> bool:
        """Save a value in memory, through JSON. False if JSON cannot hold it."""

    def has_resource(self, resource_id: str) -> bool: ...

    def run_tool(self, resource_id: str) -> Any:
        """Run a resource without its gates, `requires` or `onError`, and do not store its output."""
