"""`schema NAME`."""

from __future__ import annotations

from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, UsageError
from kdeps_test.documents.schema import schema_text
from kdeps_test.report.terminal import Console

NAMES = ("workflow", "resource", "component", "policy", "cases", "settings", "recordings", "report")
COMMAND = Command(f"kdeps-test schema {'|'.join(NAMES)}", "Print a JSON Schema that we validate with, for an editor.")


def main(arguments: list[str], console: Console) -> int:
    words = flags.parse(COMMAND, arguments).words
    if len(words) != 1 or words[0] not in NAMES:
        raise UsageError(f"usage: {COMMAND.usage}")
    console.out.line(schema_text(words[0]).rstrip("\n"))
    return 0
