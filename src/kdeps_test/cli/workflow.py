"""`workflow validate` and `workflow serve`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, Flag, UsageError
from kdeps_test.cli.github import annotate_findings
from kdeps_test.config.ignores import Ignores
from kdeps_test.config.options import OPTIONS
from kdeps_test.config.settings import Settings
from kdeps_test.documents.watching import watched
from kdeps_test.errors import InputError, crash
from kdeps_test.frozen import frozen
from kdeps_test.redaction import Presenter
from kdeps_test.report.compat import print_refusal
from kdeps_test.report.console import print_finding
from kdeps_test.report.terminal import Console, one_line
from kdeps_test.results import Run
from kdeps_test.suites import Event, Secret
from kdeps_test.system import git
from kdeps_test.system.debugging import tracebacks_shown
from kdeps_test.system.paths import absolute, within
from kdeps_test.system.signals import Cancelled
from kdeps_test.workers.process import prepare_environment, require_fork
from kdeps_test.workflow.editions import EDITIONS
from kdeps_test.workflow.kind import WORKFLOW
from kdeps_test.workflow.loading.manifest import find_manifest

KDEPS_FLAGS = [Flag("verbose", "", "Accepted as by kdeps; failures are always explained")]
_EDITION = Flag("edition", "|".join(EDITIONS), OPTIONS["edition"].help)
_SETTINGS = Flag("settings", "FILE", OPTIONS["settings"].help)
_VALIDATE = Command(
    "kdeps-test workflow validate PATH [--edition E]",
    "Check a workflow as `kdeps validate` does, and warn about known traps.",
    [_EDITION, _SETTINGS, *KDEPS_FLAGS],
)
_SERVE = Command(
    "kdeps-test workflow serve PATH [--port N] [--edition E]",
    "Serve a workflow on loopback, with the environment, set-up and stubs of its settings, to try it with curl.",
    [Flag("port", "N", "Listen here instead of on the manifest's port"), _EDITION, _SETTINGS, *KDEPS_FLAGS],
)


@frozen
class _Request:
    path: Path
    edition: str | None
    port: int | None
    settings: Path | None
    debug: bool


def validate(arguments: list[str], console: Console) -> int:
    return _carry_out(_validate, _read(_VALIDATE, arguments), console)


def serve(arguments: list[str], console: Console) -> int:
    return _carry_out(_serve, _read(_SERVE, arguments), console)


def _carry_out(work: Callable[[_Request, Presenter, Console], int], request: _Request, console: Console) -> int:
    """Do the work, and tell of a refusal or a crash with the workflow's secrets masked."""
    presenter = Presenter(Path.cwd())
    with tracebacks_shown(request.debug, lambda text: console.err.line(presenter.secrets.remove(text))):
        try:
            require_fork()
            return work(request, presenter, console)
        except InputError as error:
            refusal = error
        except Exception as error:
            refusal = crash(error)
    annotate_findings(console.out, [refusal.as_finding()], presenter.secrets)
    print_refusal(console.err, "error: ", presenter.case(refusal.as_case(str(request.path))))
    return 1


def _validate(request: _Request, presenter: Presenter, console: Console) -> int:
    # `workflow test` imports this module.
    from kdeps_test.workflow.validate import validate as validate_workflow  # noqa: PLC0415

    def keep_secret(event: Event) -> None:
        if isinstance(event, Secret):
            presenter.secrets.add(event.value)

    manifest = within(_root(), find_manifest(request.path))
    settings = _settings(request, manifest)
    edition = request.edition or settings.edition(WORKFLOW, manifest)
    inputs: set[Path] = set()
    with watched({}, inputs.add):
        workflow, findings = validate_workflow(manifest, edition, keep_secret)
    ignores = Ignores(settings)
    run = Run(findings=ignores.not_silenced(findings) + ignores.unknown_codes(inputs))
    console.out.line(f"Validating workflow: {one_line(str(manifest))} (kdeps {workflow.edition.name})")
    for finding in presenter.run(run).findings:
        print_finding(console.out, finding)
    annotate_findings(console.out, run.findings, presenter.secrets)
    if run.exit_code() == 0:
        console.out.line(("green", "Validation successful!"))
    return run.exit_code()


def _serve(request: _Request, presenter: Presenter, console: Console) -> int:
    from kdeps_test.workflow.serve import serve as serve_workflow  # noqa: PLC0415 - uvicorn is slow to import

    def announce(message: str) -> None:
        console.out.line(presenter.text(message))

    try:
        manifest = within(_root(), find_manifest(request.path))
    except InputError:  # it may be an agency; if not, loading says what is wrong
        manifest = request.path
    settings = _settings(request, manifest)
    edition = request.edition or settings.edition(WORKFLOW, manifest)
    entry = settings.entry(WORKFLOW, manifest) if manifest.is_file() else None
    prepare_environment(request.path)
    with suppress(Cancelled):
        serve_workflow(request.path, request.port, edition, entry, announce, presenter.secrets.add)
    return 0


def _root() -> Path:
    return git.repository_of(Path.cwd()) or Path.cwd()


def _settings(request: _Request, manifest: Path) -> Settings:
    """Those that `run` would read for this workflow."""
    return Settings(request.settings) if request.settings else Settings.find(Path.cwd(), _root(), [manifest])


def _read(command: Command, arguments: list[str]) -> _Request:
    parsed = flags.parse(command, arguments)
    edition, port = parsed.values.get("edition"), parsed.values.get("port")
    if len(parsed.words) != 1:
        raise UsageError(f"expected one path, got {len(parsed.words)}\nusage: {command.usage}")
    if edition is not None and edition not in EDITIONS:
        raise UsageError(f'edition is "{edition}", but must be {OPTIONS["edition"].form.wanted}')
    if port is not None and not (port.isascii() and port.isdigit() and len(port) <= 5 and 0 < int(port) < 65536):
        raise UsageError(f'port is "{port}", but must be a number from 1 to 65535')
    settings = parsed.values.get("settings")
    return _Request(
        path=absolute(parsed.words[0]),
        edition=edition,
        port=int(port) if port else None,
        settings=absolute(settings) if settings else None,
        debug=parsed.switch("debug"),
    )
