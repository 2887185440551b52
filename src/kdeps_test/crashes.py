"""How a bug of ours is told to the user."""

from __future__ import annotations

from kdeps_test.results import InputError


def crash(error: BaseException) -> InputError:
    """A bug of ours, as one line that says where."""
    place, frame = "", error.__traceback__
    while frame:
        if "kdeps_test" in (file := frame.tb_frame.f_code.co_filename):
            place = f" in {file.rpartition('kdeps_test/')[2]}:{frame.tb_lineno}"
        frame = frame.tb_next
    message = f"kdeps-test crashed{place}: {type(error).__name__}: {error}"
    return InputError(message, help="this is a bug in kdeps-test; please report it with the file that caused it")
