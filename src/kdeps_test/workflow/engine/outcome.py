"""What the HTTP layer gets back from the engine."""

from __future__ import annotations

from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.workflow.engine.request import Failure
from kdeps_test.workflow.engine.trace import Trace


@frozen
class Outcome:
    """How a request ended.

    Unless there is a failure, `output` is the target's, less the wrapper of an `apiResponse` that kdeps drops.
    """

    output: Any
    failure: Failure | None
    trace: Trace
