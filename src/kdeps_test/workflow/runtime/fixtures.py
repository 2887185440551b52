"""What the settings ask for before a suite's cases: its environment, set-up commands and background command."""

from __future__ import annotations

import os
from contextlib import ExitStack
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun, InputError
from kdeps_test.suites import Job
from kdeps_test.system import children, daemons, processes

SCRATCH = "KDEPS_TEST_SCRATCH"
COMMAND_SECONDS = 600
_GRACE_SECONDS = 2.0


def set_up(job: Job, settings: Node, cleanup: ExitStack) -> None:
    """Raises `InputError`."""
    _export(settings, job.scratch / "scratch")
    if job.base_url:  # that server was set up by whoever started it
        return
    background = settings.get("background")
    if background:  # suites that name one port take turns
        cleanup.enter_context(daemons.exclusive(job.shared / f"port-{background.value['port'].value}.lock"))
    done = job.scratch / "set-up-done"  # a worker that replaces a killed one finds the scratch folder filled
    resumed = done.exists()
    if not resumed and (commands := settings.get("setup")):
        for command in commands.value:
            _run(command, job.file.parent)
    done.touch()
    if background:
        _start(background, job, cleanup, resumed=resumed)


def _export(settings: Node, scratch: Path) -> None:
    scratch.mkdir(exist_ok=True)
    os.environ[SCRATCH] = str(scratch)
    for name, value in env.children() if (env := settings.get("env")) else ():
        try:
            os.environ[str(name)] = value.text.replace(f"${{{SCRATCH}}}", str(scratch))
        except (OSError, ValueError):
            advice = "a name cannot be empty or hold `=`, and nothing can hold a NUL"
            raise InputError(f"`{name}` cannot be an environment variable", value.entry_location, advice) from None


def _run(command: Node, folder: Path) -> None:
    try:
        ended = children.run(["sh", "-c", command.text], timeout=COMMAND_SECONDS, cwd=folder)
    except CannotRun as error:
        raise InputError(error.message, command.location, error.help) from None
    said = daemons.last_lines(ended.stdout + ended.stderr)
    if ended.timed_out:
        message = f"the set-up command passed the limit of {COMMAND_SECONDS} s{said}"
        raise InputError(message, command.location, "a server belongs under `background`")
    if ended.failure:
        message = f"the set-up command failed with {ended.failure}{said}"
        raise InputError(message, command.location, "it runs in `sh`, in the workflow's folder")


def _start(background: Node, job: Job, cleanup: ExitStack, *, resumed: bool) -> None:
    command, port = background.value["command"], background.value["port"]

    def is_listening() -> bool:
        return daemons.listening("localhost", int(port.value))

    owner = f"{processes.current_owner()}background/"
    cleanup.callback(processes.stop, owner, grace=_GRACE_SECONDS)
    if is_listening():
        if resumed:
            return
        advice = "stop what listens there, or choose another port"
        raise InputError(f"port {port.value} is in use before the background command starts", port.location, advice)
    try:
        daemons.start(["sh", "-c", command.text], owner, job.scratch / "background.log", is_listening, job.file.parent)
    except daemons.NotReady as error:
        advice = f"it must listen on port {port.value} of localhost; it runs in `sh`, in the workflow's folder"
        raise InputError(f"the background command {error}", command.location, advice) from None
