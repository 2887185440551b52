"""Flags as both Go tools read them, which argparse cannot: one dash or two, and values that start with a dash."""

from collections.abc import Sequence
from typing import NamedTuple

from kdeps_test.typos import likely_meant

_BOOLEANS = {
    **dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), "true"),
    **dict.fromkeys(("0", "f", "F", "false", "False", "FALSE"), "false"),
}


class Flag(NamedTuple):
    name: str
    value: str  # what the help calls its value; empty for a switch
    help: str
    short: str = ""


class Command(NamedTuple):
    usage: str
    summary: str
    flags: Sequence[Flag] = ()
    cyberboar_style: bool = False  # flags end at the first other word, and help goes to stderr

    def help(self) -> str:
        names = [f"{f'-{f.short}, ' if f.short else ''}--{f.name} {f.value}".rstrip() for f in self.flags]
        width = max(map(len, names), default=0)
        rows = [f"  {name:{width}}  {flag.help}" for name, flag in zip(names, self.flags, strict=True)]
        return "\n".join([f"usage: {self.usage}", "", self.summary, "", *rows]).rstrip()


class Arguments(NamedTuple):
    values: dict[str, str]  # by flag name; a switch has "true" or "false"
    words: list[str]

    def switch(self, name: str) -> bool:
        return self.values.get(name) == "true"


class UsageError(Exception):
    """Incorrect flags: the message goes to stderr as it is, and the exit code is 2."""

    def __init__(self, message: str, understood: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.understood = understood or {}


class HelpWanted(Exception):
    def __init__(self, command: Command) -> None:
        super().__init__(command.usage)
        self.command = command


def parse(command: Command, arguments: Sequence[str]) -> Arguments:
    known = {name: flag for flag in command.flags for name in (flag.name, flag.short) if name}
    parsed = Arguments({}, [])
    faults: list[str] = []
    remaining = iter(arguments)
    for word in remaining:
        if word == "--" or word == "-" or not word.startswith("-"):
            parsed.words.extend([] if word == "--" else [word])
            if word == "--" or command.cyberboar_style:
                parsed.words.extend(remaining)
            continue
        name, equals, value = word[1:].removeprefix("-").partition("=")
        if name in ("h", "help") and not faults:
            raise HelpWanted(command)
        if (flag := known.get(name)) is None:
            faults.append(_unknown(name, command))
        elif not flag.value:
            if (boolean := _BOOLEANS.get(value if equals else "true")) is None:
                faults.append(f'--{flag.name} is true or false, not "{value}"')
            else:
                parsed.values[flag.name] = boolean
        elif (given := value if equals else next(remaining, None)) is None:
            faults.append(f"--{flag.name} needs a value: {flag.value}")
        else:
            parsed.values[flag.name] = given
    if faults:  # only now, so that the report flags are known and the reports can say what was wrong
        raise UsageError(f"{faults[0]}\nusage: {command.usage}", parsed.values)
    return parsed


def _unknown(name: str, command: Command) -> str:
    match = likely_meant(name, [flag.name for flag in command.flags])
    advice = f"did you mean --{match}?" if match else "--help lists the flags"
    return f"unknown flag --{name}; {advice}"
