"""The ways in which work goes wrong: bad input, a failure that kdeps has too, a gap of ours, and a bug of ours."""

from __future__ import annotations

from kdeps_test.results import Case, Finding, Location


class InputError(Exception):
    """A file or setting that cannot be used: where it is wrong, how, and what to try."""

    def __init__(self, message: str, location: Location | None = None, help: str = "", code: str = "") -> None:
        super().__init__(message, location, help, code)
        self.message = message
        self.location = location
        self.help = help
        self.code = code

    def __str__(self) -> str:
        return self.message

    def as_case(self, file: str) -> Case:
        """The one case that stands for a file that cannot load."""
        where = self.location or Location(file)
        return Case("(load)", where, "error", message=self.message, help=self.help, invalid=True)

    def as_finding(self, code: str = "invalid") -> Finding:
        return Finding("error", code, self.message, self.location, self.help)

    def as_invalid_base(self) -> Finding:
        """The finding for a file of the base revision that cannot load."""
        message = f"nothing can be compared, because {self.location} is invalid: {self.message}"
        return Finding("error", "invalid-base", message, self.location and Location(self.location.file))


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


class NotBuilt(CannotRun):
    """Something that kdeps does and the built-in engine does not. `alternative` is a way to do without it."""

    def __init__(self, message: str, location: Location | None = None, alternative: str = "") -> None:
        advice = "let your own kdeps run this workflow, with `engine: kdeps`"
        super().__init__(message, location, f"{alternative}, or {advice}" if alternative else advice)


class TimedOut(BaseException):
    """Raised in the main thread, wherever it is, when the case's time is up."""


def crash(error: BaseException) -> InputError:
    """A bug of ours, as one line that says where. Under `--debug` its traceback is shown too."""
    import logging  # noqa: PLC0415 - slow to import, and needed only now

    logging.getLogger("kdeps_test").debug("kdeps-test crashed:", exc_info=error)
    place, frame = "", error.__traceback__
    while frame:
        file = frame.tb_frame.f_code.co_filename.replace("\\", "/")
        if "kdeps_test/" in file:
            place = f" in {file.rpartition('kdeps_test/')[2]}:{frame.tb_lineno}"
        frame = frame.tb_next
    message = f"kdeps-test crashed{place}: {type(error).__name__}: {error}"
    advice = "this is a bug in kdeps-test; please report it with the file that caused it and the output of --debug"
    return InputError(message, help=advice)
