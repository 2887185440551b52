"""Running a child process in the workflow's folder and environment."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from kdeps_test.results import Location
from kdeps_test.system import children
from kdeps_test.workflow.runtime.runtime import Runtime


def run_child(
    runtime: Runtime,
    argv: Sequence[str],
    location: Location | None,
    *,
    timeout: float = math.inf,
    folder: str = "",
    env: Mapping[str, str] | None = None,
    stdout_limit: int = 0,
) -> children.Ended:
    """Run a program to its end. `folder` is as the workflow wrote it, and a `stdout_limit` of 0 is none."""
    cwd = runtime.path(folder) or str(runtime.folder)
    ended = children.run(
        argv,
        timeout=timeout,
        cwd=cwd,
        env=env,
        inherited=runtime.environ,
        stdout_limit=stdout_limit or math.inf,
        location=location,
    )
    return ended._replace(failure=ended.failure.replace(f"chdir {cwd}:", f"chdir {folder}:"))
