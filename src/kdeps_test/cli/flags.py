"""Flags as both Go tools read them, which argparse cannot: one dash or two, and values that start with a dash."""

from collections.abc import Iterator, Sequence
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
    may_repeat: bool = False  # then its values are kept one a line

    def heading(self) -> str:
        short = f"-{self.short}, " if self.short else ""
        return f"{short}--{self.name} {self.value}".rstrip()


DEBUG = Flag("debug", "", "Show the traceback of a crash, and each suite's standard error")


class Command(NamedTuple):
    usage: str
    summary: str
    flags: Sequence[Flag] = ()
    cyberboar_style: bool = False  # flags end at the first other word, and help goes to stderr

    def all_flags(self) -> list[Flag]:
        """Its own flags, and `--debug`, which every command takes."""
        return [*(flag for flag in self.flags if flag.name != DEBUG.name), DEBUG]

    def help(self) -> str:
        width = max(len(flag.heading()) for flag in self.all_flags())
        rows = [f"  {flag.heading():{width}}  {flag.help}" for flag in self.all_flags()]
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
    """Raises `HelpWanted`, or `UsageError` for the first fault."""
    known = {name: flag for flag in command.all_flags() for name in (flag.name, flag.short) if name}
    parsed = Arguments({}, [])
    faults: list[str] = []
    remaining = iter(arguments)
    for word in remaining:
        if word == "--":
            parsed.words.extend(remaining)
        elif word == "-" or not word.startswith("-"):
            parsed.words.append(word)
            if command.cyberboar_style:
                parsed.words.extend(remaining)
        else:
            name, equals, attached = word[1:].removeprefix("-").partition("=")
            if name in ("h", "help") and not faults:
                raise HelpWanted(command)
            if name not in known:
                faults.append(_unknown(name, command))
                continue
            try:
                _keep(known[name], _value(known[name], attached if equals else None, remaining), parsed.values)
            except ValueError as fault:
                faults.append(str(fault))
    if faults:  # only now, so that the report flags are known and the reports can say what was wrong
        raise UsageError(f"{faults[0]}\nusage: {command.usage}", parsed.values)
    return parsed


def _value(flag: Flag, attached: str | None, remaining: Iterator[str]) -> str:
    """`attached` is what follows the flag's `=`. Without that, a flag that is no switch takes the next word."""
    if flag.value:
        value = next(remaining, None) if attached is None else attached
        if value is None:
            raise ValueError(f"--{flag.name} needs a value: {flag.value}")
        return value
    if attached is None:
        return "true"
    if attached not in _BOOLEANS:
        raise ValueError(f'--{flag.name} is true or false, not "{attached}"')
    return _BOOLEANS[attached]


def _keep(flag: Flag, value: str, values: dict[str, str]) -> None:
    """The Go tools keep only the last of two values, and so would pass without the cases that the first one names."""
    if flag.name not in values or not flag.value:
        values[flag.name] = value
    elif flag.may_repeat:
        values[flag.name] += f"\n{value}"
    else:
        raise ValueError(f"--{flag.name} is given more than once, but takes one value")


def _unknown(name: str, command: Command) -> str:
    match = likely_meant(name, [flag.name for flag in command.all_flags()])
    advice = f"did you mean --{match}?" if match else "--help lists the flags"
    return f"unknown flag --{name}; {advice}"
