"""Running one suite's job to its end, in whichever process calls it."""

from __future__ import annotations

from kdeps_test.documents.watching import watched
from kdeps_test.errors import InputError, crash
from kdeps_test.frozen import frozen
from kdeps_test.suites import Emit, Inputs, Job, SuiteKind
from kdeps_test.system.signals import Cancelled


@frozen
class Ended:
    """A worker's last word, unless it is killed."""

    error: InputError | None = None
    crashed: bool = False
    had_children: bool = False


def run_job(kind: SuiteKind, job: Job, emit: Emit) -> Ended:
    """Run the suite with the job's overlay, and tell of each file that it reads."""
    try:
        with watched(job.overlay, lambda path: emit(Inputs((path,)))):
            kind.run(job, emit)
    except InputError as error:  # made plain, since its texts may be of classes that the runner has not imported
        return Ended(InputError(str(error.message), error.location, str(error.help), error.code))
    except Cancelled:
        raise
    except BaseException as error:
        return Ended(crash(error), crashed=True)
    return Ended()
