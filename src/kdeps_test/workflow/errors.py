"""The two ways in which a request goes wrong: as it would in kdeps, or so that we can give no verdict."""

from __future__ import annotations

from kdeps_test.results import Location


class ResourceError(Exception):
    """A failure that kdeps has too: `onError` sees it, and otherwise the answer is a 500.

    `message` is kdeps' text, which a workflow can read. `explanation` is ours, for the report alone.
    """

    def __init__(self, message: str, location: Location | None = None, explanation: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.location = location
        self.explanation = explanation


class CannotRun(BaseException):
    """A gap or limit of ours, or a missing upstream: an error of the case, never an answer that it could expect.

    It is no `Exception`, so that neither `onError` nor a library's catch-all can swallow it.
    """

    def __init__(self, message: str, location: Location | None = None, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.location = location
        self.help = help


class TimedOut(BaseException):
    """Raised in the main thread, wherever it is, when the case's time is up."""
