"""`policy diff OLD NEW`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

from kdeps_test import __version__
from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, Flag, UsageError
from kdeps_test.errors import InputError
from kdeps_test.policy.compare import messages
from kdeps_test.policy.compare.diff import compare
from kdeps_test.policy.compare.everyday import HOME, WORKSPACE
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.policy.model import Policy
from kdeps_test.redaction import Presenter
from kdeps_test.report.compat import print_refusal
from kdeps_test.report.console import INDENT
from kdeps_test.report.json_report import finding_entry
from kdeps_test.report.terminal import Console
from kdeps_test.report.text import as_json
from kdeps_test.results import Finding
from kdeps_test.system import git
from kdeps_test.system.paths import absolute

COMMAND = Command(
    "kdeps-test policy diff OLD NEW [--json]",
    "List what each edit of a policy loosens or tightens, with an action that shows it. It needs no cases.",
    [Flag("json", "", "Print one JSON object, which `kdeps-test schema diff` describes")],
)


def main(arguments: list[str], console: Console) -> int:
    parsed = flags.parse(COMMAND, arguments)
    files = parsed.words
    if len(files) != 2:
        raise UsageError(f"usage: {COMMAND.usage}")
    try:
        old, new = map(load_policy, files)
    except InputError as error:
        print_refusal(console.err, "diff: ", error.as_case(files[0]))
        return 1
    tracked_files = git.tracked_files(absolute(files[1]).parent) or git.tracked_files(Path.cwd())
    presenter = Presenter(Path.cwd())
    findings = []
    for difference in compare(old, new, tracked_files):
        finding = messages.as_finding(old, new, difference)._replace(snippet=messages.example_case(difference))
        findings.append(presenter.record(finding))
    if parsed.switch("json"):
        console.out.line(as_json(_as_data(old, new, findings), indent=2))
    else:
        _print_findings(findings, console)
        _print_cases(findings, files[1], console)
        _print_totals(findings, console)
    return _exit_code(findings)


def _exit_code(findings: list[Finding]) -> int:
    return int(any(finding.level == "error" for finding in findings))


def _totals(findings: list[Finding]) -> dict[str, int]:
    count = Counter(finding.code for finding in findings)
    return {"loosened": count["loosened"], "tightened": count["tightened"], "inDoubt": count["may-loosen"]}


def _as_data(old: Policy, new: Policy, findings: list[Finding]) -> dict[str, Any]:
    return {
        "version": 1,
        "toolVersion": __version__,
        "exitCode": _exit_code(findings),
        "old": {"file": old.source.file, "name": old.name},
        "new": {"file": new.source.file, "name": new.name},
        "totals": _totals(findings),
        "findings": list(map(finding_entry, findings)),
    }


def _print_findings(findings: list[Finding], console: Console) -> None:
    for finding in findings:
        headline, *details = finding.message.split("\n")
        console.out.line(("red" if finding.level == "error" else "green", finding.code.upper()), " ", headline)
        for detail in [*details, f"at {finding.location}"]:
            console.out.line(INDENT, detail)
    if any(finding.change and finding.change.witness for finding in findings):
        console.out.line(("dim", f"Unless shown, cwd and workspace are {WORKSPACE}, and home is {HOME}."))


def _print_cases(findings: list[Finding], file: str, console: Console) -> None:
    cases = dict.fromkeys(finding.snippet for finding in findings if finding.snippet)
    if not cases:
        return
    console.out.line()
    console.out.line(f"To keep the new decisions, paste these under `tests:` in the cases of {file}:")
    for line in "".join(cases).splitlines():
        console.out.line(line)
    console.out.line()


def _print_totals(findings: list[Finding], console: Console) -> None:
    totals = _totals(findings)
    in_doubt = f", {totals['inDoubt']} in doubt" if totals["inDoubt"] else ""
    console.out.line(f"{totals['loosened']} loosened, {totals['tightened']} tightened{in_doubt}")
