"""`workflow validate` and `workflow serve`."""

from __future__ import annotations

from pathlib import Path

from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, Flag, UsageError
from kdeps_test.cli.github import annotate_findings
from kdeps_test.config.ignores import audible
from kdeps_test.config.options import OPTIONS
from kdeps_test.config.settings import Settings, absolute
from kdeps_test.errors import InputError
from kdeps_test.redaction import Presenter
from kdeps_test.report.compat import print_refusal
from kdeps_test.report.console import print_finding
from kdeps_test.report.terminal import Console, one_line
from kdeps_test.results import Run
from kdeps_test.suites import Event, Secret
from kdeps_test.system import git
from kdeps_test.system.signals import Cancelled
from kdeps_test.workers.process import hide_action_variables
from kdeps_test.workflow.editions import EDITIONS
from kdeps_test.workflow.loading.manifest import find_manifest

KDEPS_FLAGS = [Flag(name, "", "Accepted as by kdeps; failures are always explained") for name in ("debug", "verbose")]
_EDITION = Flag("edition", "|".join(EDITIONS), OPTIONS["edition"].help)
_VALIDATE = Command(
    "kdeps-test workflow validate PATH [--edition E]",
    "Check a workflow as `kdeps validate` does, and warn about known traps.",
    [_EDITION, *KDEPS_FLAGS],
)
_SERVE = Command(
    "kdeps-test workflow serve PATH [--port N] [--edition E]",
    "Serve a workflow on loopback, to try it with curl.",
    [Flag("port", "N", "Listen here instead of on the manifest's port"), _EDITION, *KDEPS_FLAGS],
)


def validate(arguments: list[str], console: Console) -> int:
    from kdeps_test.workflow.validate import validate as validate_workflow

    path, edition, _ = _read(_VALIDATE, arguments)
    presenter = Presenter(Path.cwd())

    def keep_secret(event: Event) -> None:
        if isinstance(event, Secret):
            presenter.masks.add(event.value)

    try:
        manifest = absolute(find_manifest(path))
        settings = Settings.find(Path.cwd(), git.repository_of(Path.cwd()) or Path.cwd())
        workflow, findings = validate_workflow(manifest, edition or settings.edition(manifest), keep_secret)
        findings = audible(findings, settings)
    except InputError as error:
        annotate_findings(console.out, [error.as_finding()], presenter.masks)
        return _refuse(error, path, presenter, console)
    console.out.line(f"Validating workflow: {one_line(str(manifest))} (kdeps {workflow.edition.name})")
    for finding in presenter.run(Run(findings=findings)).findings:
        print_finding(console.out, finding)
    annotate_findings(console.out, findings, presenter.masks)
    console.out.line(("green", "Validation successful!"))
    return 0


def serve(arguments: list[str], console: Console) -> int:
    from kdeps_test.workflow.serve import serve as serve_workflow

    path, edition, port = _read(_SERVE, arguments)
    presenter = Presenter(Path.cwd())
    hide_action_variables()
    try:
        serve_workflow(
            path, port, edition, lambda message: console.out.line(presenter.text(message)), presenter.masks.add
        )
    except InputError as error:
        return _refuse(error, path, presenter, console)
    except Cancelled:
        pass
    return 0


def _read(command: Command, arguments: list[str]) -> tuple[Path, str | None, int | None]:
    values, words = flags.parse(command, arguments)
    edition, port = values.get("edition"), values.get("port")
    if len(words) != 1:
        raise UsageError(f"expected one path, got {len(words)}\nusage: {command.usage}")
    if edition is not None and edition not in EDITIONS:
        raise UsageError(f'edition is "{edition}", but must be {OPTIONS["edition"].form.wanted}')
    if port is not None and not (port.isascii() and port.isdigit() and len(port) <= 5 and 0 < int(port) < 65536):
        raise UsageError(f'port is "{port}", but must be a number from 1 to 65535')
    return absolute(words[0]), edition, int(port) if port else None


def _refuse(error: InputError, path: Path, presenter: Presenter, console: Console) -> int:
    print_refusal(console.err, "error: ", presenter.case(error.as_case(str(path))))
    return 1
