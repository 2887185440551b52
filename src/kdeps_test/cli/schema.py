"""`schema NAME`: print the JSON Schema of one kind of file."""

from __future__ import annotations

from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, Flag, UsageError
from kdeps_test.documents.schema import schema_text
from kdeps_test.report.terminal import Console
from kdeps_test.workflow.editions import EDITIONS

KDEPS_FILES = ("workflow", "resource", "component")
NAMES = (*KDEPS_FILES, "policy", "cases", "scenarios", "settings", "recordings", "report", "diff")
COMMAND = Command(
    f"kdeps-test schema {'|'.join(NAMES)} [--edition E]",
    "Print the JSON Schema of a file, for an editor.",
    [
        Flag(
            "edition",
            "|".join(EDITIONS),
            "For kdeps' files: the schema of this edition only, in place of guessing it from the keys",
        )
    ],
)


def main(arguments: list[str], console: Console) -> int:
    parsed = flags.parse(COMMAND, arguments)
    words, edition = parsed.words, parsed.values.get("edition")
    if len(words) != 1 or words[0] not in NAMES:
        raise UsageError(f"usage: {COMMAND.usage}")
    text = schema_text(words[0]) if edition is None else _schema_of_edition(words[0], edition)
    console.out.line(text.rstrip("\n"))
    return 0


def _schema_of_edition(name: str, edition: str) -> str:
    if name not in KDEPS_FILES:
        raise UsageError(f"--edition applies only to {', '.join(KDEPS_FILES)}")
    if edition not in EDITIONS:
        raise UsageError(f'edition is "{edition}", but must be one of {", ".join(EDITIONS)}')
    # This imports the whole workflow side, which the other schemas do without.
    from kdeps_test.workflow.editor.schemas import editor_schema  # noqa: PLC0415

    return editor_schema(name, edition)
