"""What the settings ask for before a suite's cases: its environment, set-up commands and background command."""

from __future__ import annotations

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun, InputError
from kdeps_test.system import daemons, processes
from kdeps_test.workflow.host.surroundings import is_valid_variable
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.settings import Background, SuiteSettings

SCRATCH = "KDEPS_TEST_SCRATCH"
COMMAND_SECONDS = 600
_GRACE_SECONDS = 2.0


def export_variables(settings: SuiteSettings, runtime: Runtime) -> None:
    """Put the settings' `env` and the scratch folder in the workflow's environment. Raises `InputError`."""
    scratch = runtime.scratch / "scratch"
    scratch.mkdir(exist_ok=True)
    runtime.environ[SCRATCH] = str(scratch)
    for name, value in settings.env.items():
        if not is_valid_variable(name, value.text):
            advice = "give it a name without `=`, and remove any NUL character from the name and the value"
            raise InputError(f"`{name}` cannot be an environment variable", value.entry_location, advice)
        runtime.environ[name] = value.text.replace(f"${{{SCRATCH}}}", str(scratch))


def set_up(settings: SuiteSettings, runtime: Runtime) -> None:
    """Run the set-up commands, and start the background command until the runtime ends. Raises `InputError`."""
    background = settings.background
    if background:  # suites that name one port take turns
        runtime.cleanup.enter_context(daemons.exclusive(runtime.shared / f"port-{background.port.value}.lock"))
    done = runtime.scratch / "set-up-done"  # a worker that replaces a killed one finds the scratch folder filled
    resumed = done.exists()
    if not resumed:
        for command in settings.setup:
            _run(command, runtime)
    done.touch()
    if background:
        _start(background, runtime, resumed=resumed)


def _run(command: Node, runtime: Runtime) -> None:
    try:
        ended = runtime.run(["sh", "-c", command.text], timeout=COMMAND_SECONDS)
    except CannotRun as error:
        raise InputError(error.message, command.location, error.help) from None
    said = daemons.last_lines(ended.stdout + ended.stderr)
    if ended.timed_out:
        message = f"the set-up command passed the limit of {COMMAND_SECONDS} s{said}"
        raise InputError(message, command.location, "to start a server, put its command under `background`")
    if ended.failure:
        message = f"the set-up command failed with {ended.failure}{said}"
        raise InputError(message, command.location, "it runs in `sh`, in the workflow's folder")


def _start(background: Background, runtime: Runtime, *, resumed: bool) -> None:
    command, port = background.command, background.port

    def is_listening() -> bool:
        return daemons.listening("localhost", int(port.value))

    owner = f"{processes.current_owner()}background-{port.value}/"
    runtime.cleanup.callback(processes.stop, owner, grace=_GRACE_SECONDS)
    if is_listening():
        if resumed:
            return
        advice = "stop what listens there, or choose another port"
        raise InputError(f"port {port.value} is in use before the background command starts", port.location, advice)
    log = runtime.scratch / "background.log"
    try:
        daemons.start(["sh", "-c", command.text], owner, log, is_listening, runtime.environ, runtime.folder)
    except daemons.NotReady as error:
        advice = f"it must listen on port {port.value} of localhost; it runs in `sh`, in the workflow's folder"
        raise InputError(f"the background command {error}", command.location, advice) from None
