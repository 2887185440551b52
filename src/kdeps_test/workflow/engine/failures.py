"""The engine's kinds of `ResourceError`, and the chain of prefixes that kdeps puts before a cause."""

from __future__ import annotations

from collections.abc import Sequence
from types import TracebackType

from kdeps_test.errors import ResourceError
from kdeps_test.results import Note
from kdeps_test.workflow.engine.request import Failure
from kdeps_test.workflow.expr.errors import ExpressionError


class UnbalancedBraces(ExpressionError):
    """A text that kdeps refuses before it evaluates any of it."""


class RunStopped(ResourceError):
    """A resource failed after the workflow's own time limit had passed."""


class Rejection(ResourceError):
    """`validations` refused the request with an answer of its own. There is a reason for each entry that failed."""

    def __init__(self, message: str, failure: Failure, reasons: Sequence[Note]) -> None:
        super().__init__(message, reasons[0].location, reasons[0].message)
        self.failure = failure
        self.reasons = reasons


class Prefixed:
    """A block whose `ResourceError` gains a prefix. For an expression, the prefix may depend on the kind of fault."""

    __slots__ = ("_prefix", "_unbalanced")

    def __init__(self, prefix: str, unbalanced: str = "") -> None:
        self._prefix = prefix
        self._unbalanced = unbalanced or prefix

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, ResourceError):
            prefix = self._unbalanced if isinstance(error, UnbalancedBraces) else self._prefix
            raise ResourceError(f"{prefix}: {error.message}") from error


def chain(error: ResourceError) -> list[ResourceError]:
    """The error and each of its causes, down to the first."""
    errors = [error]
    while isinstance(cause := errors[-1].__cause__, ResourceError):
        errors.append(cause)
    return errors


def rejection_behind(error: ResourceError) -> Rejection | None:
    return next((link for link in chain(error) if isinstance(link, Rejection)), None)
