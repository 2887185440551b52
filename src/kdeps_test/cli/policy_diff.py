"""`policy diff OLD NEW`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

from kdeps_test import __version__
from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, Flag, UsageError
from kdeps_test.errors import InputError
from kdeps_test.policy.audit import wording
from kdeps_test.policy.audit.impact import PolicyPair, impact_on_everyday_work, impact_on_log
from kdeps_test.policy.compare import messages
from kdeps_test.policy.compare.diff import compare
from kdeps_test.policy.compare.everyday import HOME, WORKSPACE
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.policy.model import Policy
from kdeps_test.redaction import Presenter
from kdeps_test.report.compat import print_refusal
from kdeps_test.report.console import INDENT
from kdeps_test.report.json_report import finding_entry, impact_entry
from kdeps_test.report.terminal import Console
from kdeps_test.report.text import as_json
from kdeps_test.results import Finding
from kdeps_test.system import git
from kdeps_test.system.paths import absolute

COMMAND = Command(
    "kdeps-test policy diff OLD NEW [--audit-log FILE] [--json]",
    "List what each edit of a policy loosens or tightens, and what that does to real work. It needs no cases.",
    [
        Flag("audit-log", "FILE", "Count the calls in this CyberBoar log that change, in place of everyday actions"),
        Flag("json", "", "Print one JSON object, which `kdeps-test schema diff` describes"),
    ],
)


def main(arguments: list[str], console: Console) -> int:
    parsed = flags.parse(COMMAND, arguments)
    files = parsed.words
    if len(files) != 2:
        raise UsageError(f"usage: {COMMAND.usage}")
    log_file = parsed.values.get("audit-log")
    try:
        old, new = map(load_policy, files)
        log = impact_on_log(log_file, [PolicyPair(old, new)]) if log_file else None
    except InputError as error:
        print_refusal(console.err, "diff: ", error.as_case(files[0]))
        return 1
    tracked_files = git.tracked_files(absolute(files[1]).parent) or git.tracked_files(Path.cwd())
    presenter = Presenter(Path.cwd())
    findings = []
    for difference in compare(old, new, tracked_files):
        finding = messages.as_finding(old, new, difference)._replace(snippet=messages.example_case(difference))
        findings.append(presenter.record(finding))
    impact = log.impacts[0] if log else impact_on_everyday_work(PolicyPair(old, new), tracked_files)
    by_rule = [presenter.record(wording.rule_finding(rule, is_logged=log is not None)) for rule in impact.rules]
    exit_code = _exit_code(findings + by_rule)
    if parsed.switch("json"):
        rules = [impact_entry(finding.impact) for finding in by_rule if finding.impact]
        data = _as_data(old, new, findings, exit_code) | {
            "impact": wording.impact_entry(impact, log) | {"rules": rules}
        }
        console.out.line(as_json(data, indent=2))
        return exit_code
    _print_findings(findings, console)
    if log_file and log:
        console.out.line()
        _print_hanging(presenter.text(wording.log_finding(log_file, log).message), console)
    if log or findings:
        _print_impact(wording.totals(impact, is_logged=log is not None), by_rule, console)
    _print_cases(findings + by_rule, files[1], console)
    _print_totals(findings, console)
    return exit_code


def _exit_code(findings: list[Finding]) -> int:
    return int(any(finding.level == "error" for finding in findings))


def _totals(findings: list[Finding]) -> dict[str, int]:
    count = Counter(finding.code for finding in findings)
    return {"loosened": count["loosened"], "tightened": count["tightened"], "inDoubt": count["may-loosen"]}


def _as_data(old: Policy, new: Policy, findings: list[Finding], exit_code: int) -> dict[str, Any]:
    return {
        "version": 1,
        "toolVersion": __version__,
        "exitCode": exit_code,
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


def _print_impact(totals: str, by_rule: list[Finding], console: Console) -> None:
    console.out.line()
    _print_hanging(totals, console)
    for finding in by_rule:
        _print_hanging(finding.message, console)


def _print_hanging(text: str, console: Console) -> None:
    headline, *details = text.split("\n")
    console.out.line(("bold", headline))
    for detail in details:
        console.out.line(INDENT, detail)


def _print_cases(findings: list[Finding], file: str, console: Console) -> None:
    cases: dict[str, None] = {}
    for finding in findings:
        snippets = [example.case for example in finding.impact.examples] if finding.impact else [finding.snippet]
        cases |= dict.fromkeys(filter(None, snippets))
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
