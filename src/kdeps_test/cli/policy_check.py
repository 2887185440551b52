"""`policy check`: `cyberboar check`, with the place of each fault on an indented line below it."""

from __future__ import annotations

from kdeps_test.cli.flags import Command, UsageError, parse
from kdeps_test.cli.github import annotate_findings
from kdeps_test.config.ignores import Ignores
from kdeps_test.config.settings import Settings
from kdeps_test.errors import InputError
from kdeps_test.policy.loading.lint import CONFLICT, DUPLICATE, lint
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.report.terminal import Console, Terminal, one_line
from kdeps_test.results import Finding

COMMAND = Command("cyberboar check POLICY...", "Validate policy files, and warn of repeated patterns.", (), True)
_NOTE_INDENT = " " * 8
_OUR_INDENT = " " * 10


def main(arguments: list[str], console: Console) -> int:
    files = parse(COMMAND, arguments).words
    if not files:
        raise UsageError(f"usage: {COMMAND.usage}")
    findings = [finding for file in files for finding in _check(file, console.out)]
    annotate_findings(console.out, findings)
    return int(any(finding.level == "error" for finding in findings))


def _check(file: str, out: Terminal) -> list[Finding]:
    try:
        policy = load_policy(file)
    except InputError as error:
        out.line(("red", "invalid"), one_line(f" {file}: {error.message}"))
        _point_at(error, out)
        return [error.as_finding()]
    out.line(("green", "ok"), one_line(f"      {file} ({policy.name})"))
    ignores = Ignores(Settings(None))
    findings = ignores.not_silenced(lint(policy)) + ignores.unknown_codes([file])
    for finding in findings:
        out.line(_NOTE_INDENT, ("yellow", "warning " if finding.code in (DUPLICATE, CONFLICT) else ""), finding.message)
        _point_at(finding, out)
    return findings


def _point_at(fault: InputError | Finding, out: Terminal) -> None:
    out.line(_OUR_INDENT, ("dim", one_line(f"{fault.location}: {fault.help}")))
