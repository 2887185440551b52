"""How a command that writes reports was called. It takes its flags from the one table of options."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field

from kdeps_test.cli import flags
from kdeps_test.cli.flags import Command, Flag, UsageError
from kdeps_test.config.options import STANDARD_OUTPUT, TEXTS, Option, Options, read_options, secrets_among
from kdeps_test.frozen import frozen
from kdeps_test.report.terminal import Console


@frozen
class Invocation:
    flags: Options  # those that could be read, so that even a refused command writes its reports
    words: Sequence[str]  # the arguments that are no flags
    refusal: UsageError | None
    secrets: Sequence[str] = field(repr=False)
    console: Console  # for all but the reports
    standard: Console  # the process's own streams
    is_watching: bool = False

    @classmethod
    def of_arguments(cls, command: Command, arguments: list[str], console: Console) -> Invocation:
        try:
            parsed = flags.parse(command, arguments)
        except UsageError as error:
            return cls.of_texts(error.understood, (), error, console)
        return cls.of_texts(parsed.values, parsed.words, None, console)

    @classmethod
    def of_texts(
        cls, texts: Mapping[str, str], words: Sequence[str], refusal: UsageError | None, console: Console
    ) -> Invocation:
        """`texts` has the text of each flag or action input, by its name."""
        options, faults = read_options(texts)
        if faults and not refusal:
            refusal = UsageError("\n".join(faults))
        # A report on standard output is there alone, so that a program can read it.
        for_people = Console(console.err, console.err) if STANDARD_OUTPUT in options.reports.values() else console
        return cls(options, words, refusal, secrets_among(texts), for_people, console, texts.get("watch") == "true")


def flags_for(options: Iterable[Option]) -> list[Flag]:
    return [
        Flag(option.name, option.form.placeholder, option.help, option.short, option.form is TEXTS)
        for option in options
    ]
