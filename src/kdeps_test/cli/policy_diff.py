"""`policy diff OLD NEW`."""

from __future__ import annotations

from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.errors import InputError
from kdeps_test.policy.compare import messages
from kdeps_test.policy.compare.diff import compare
from kdeps_test.policy.compare.edits import HOME, WORKSPACE
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.report.compat import print_refusal
from kdeps_test.report.console import INDENT
from kdeps_test.report.terminal import Console

COMMAND = Command(
    "kdeps-test policy diff OLD NEW",
    "List actions that two policies decide differently, the loosened ones first. It needs no cases.",
)


def main(arguments: list[str], console: Console) -> int:
    files = flags.parse(COMMAND, arguments).words
    if len(files) != 2:
        raise UsageError(f"usage: {COMMAND.usage}")
    try:
        old, new = map(load_policy, files)
    except InputError as error:
        print_refusal(console.err, "diff: ", error.as_case(files[0]))
        return 1
    difference = compare(old, new)
    findings = list(messages.findings(old, new, difference))
    for finding in findings:
        headline, *details = finding.message.split("\n")
        console.out.line(("red" if finding.level == "error" else "green", finding.code.upper()), " ", headline)
        if not details:
            details.append(f"at {finding.location}")
        if finding.help:
            details.append(finding.help)
        for detail in details:
            console.out.line(INDENT, detail)
    if findings:
        console.out.line(("dim", f"Unless shown, cwd and workspace are {WORKSPACE}, and home is {HOME}."))
    in_doubt = f", {len(difference.doubtful)} in doubt" if difference.doubtful else ""
    console.out.line(f"{len(difference.loosened)} loosened, {len(difference.tightened)} tightened{in_doubt}")
    return int(bool(difference.loosened or difference.doubtful))
