"""Everyday programs with an option or a mode that runs code."""

import re
from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Layer, fixed_word
from kdeps_test.policy.commands.options import (
    MISSING,
    Grammar,
    abbreviates,
    is_cluster,
    last,
    names,
    option_values,
    values,
    with_text,
)
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation, by_name

_TAR_COMMANDS = "to-command use-compress-program rsh-command info-script new-volume-script"
_TAR = Grammar("fCTXgKNVbHLIF", f"{_TAR_COMMANDS} checkpoint-action", abbreviable=True, permutes=True)
_MAKE = Grammar(
    "CEfIoW",
    "directory eval file makefile include-dir old-file what-if assume-old assume-new new-file",
    attached="jlO",
    abbreviable=True,
)
_SOCAT_FILES = """
    FILE OPEN CREATE CREAT GOPEN PIPE NAMEDPIPE UNIX UNIX-CONNECT UNIX-LISTEN UNIX-L UNIX-SENDTO UNIX-RECV
    UNIX-RECVFROM UNIX-CLIENT"""
_SALT_COMMANDS = """
    cmd.run cmd.shell cmd.run_all cmd.run_stdout cmd.run_stderr cmd.run_bg cmd.script cmd.retcode cmd.powershell"""


class _CommandOptions(NamedTuple):
    """A program with options whose values are command lines."""

    long: str
    short: str = ""
    attached: str = ""

    def __call__(self, call: Invocation) -> None:
        call.command_lines(option_values(call.arguments, long=self.long, short=self.short, attached=self.attached))


class _DatabaseClient(NamedTuple):
    """A database client with a command that starts a shell. `escape` finds the Bash text in an argument."""

    escape: str

    def __call__(self, call: Invocation) -> None:
        _distrust_unknown_words(call)
        for word in call.arguments:
            for text in re.findall(self.escape, word.value, re.MULTILINE | re.ASCII):
                call.script(with_text(word, text), "shell escape")


def _distrust_unknown_words(call: Invocation) -> None:
    if not all(word.fixed for word in call.arguments):
        call.wildcard()


def _bare_options(call: Invocation) -> set[str]:
    return {text.lstrip("-").partition("=")[0] for text in values(call.arguments) if text.startswith("-")}


def _emacs(call: Invocation) -> None:
    options = _bare_options(call)
    if options & {"eval", "execute"} or any(abbreviates(text, "eval execute") for text in values(call.arguments)):
        call.opaque("--eval")
    elif not options & {"batch", "script"}:
        call.foreign_stdin()


def _gdb(call: Invocation) -> None:
    options = _bare_options(call)
    evaluates = any(len(name) > 1 and abbreviates(f"--{name}", "eval-command init-eval-command") for name in options)
    if evaluates or options & {"ex", "iex"}:
        call.opaque("-ex")
    elif "batch" not in options:
        call.foreign_stdin()


def _deno(call: Invocation) -> None:
    reading = call.read(Grammar())
    operands = reading.operands
    if operands and (not operands[0].fixed or reading.first_operand == "eval"):
        call.opaque("eval")
    elif not operands or reading.first_operand == "repl" or "-" in values(operands[1:]):
        call.foreign_stdin()


def _crystal(call: Invocation) -> None:
    if values(call.arguments[:1]) == ["eval"]:
        call.opaque("eval")


def _erl(call: Invocation) -> None:
    if "-eval" in values(call.arguments):
        call.opaque("-eval")
    elif not call.arguments:
        call.foreign_stdin()


def _make(call: Invocation) -> None:
    reading = _MAKE.read(call.arguments)
    if reading.has("E eval"):
        call.opaque("--eval")
    elif any(not file.fixed or file.text in ("-", "/dev/stdin") for file in reading.values("f file makefile")):
        call.foreign_stdin()
    elif reading.uncertain:
        call.wildcard()


def _at(call: Invocation) -> None:
    if not call.read(Grammar("qft")).has("l r d c V f"):
        call.shell_stdin()


def _crontab(call: Invocation) -> None:
    reading = call.read(Grammar("u"))
    if (not reading.operands or reading.first_operand == "-") and not reading.has("l r e i T"):
        call.foreign_stdin()


def _tar(call: Invocation) -> None:
    reading = _TAR.read(_with_dashed_options(call.arguments))
    call.command_lines(reading.values(f"I F {_TAR_COMMANDS}"))
    for action in reading.values("checkpoint-action"):
        if not action.fixed:
            call.command_lines([action])
        elif action.text.startswith("exec="):
            call.command_lines([with_text(action, action.text.removeprefix("exec="))])


def _with_dashed_options(words: Layer) -> Layer:
    """Rewrite tar's old style, `cfI a.tar zstd`, as `-f a.tar -I zstd`."""
    if not words or words[0].value[:1] in ("", "-"):
        return words
    remaining = iter(words[1:])
    options = []
    for letter in words[0].text:
        if letter in _TAR.short:
            options += [fixed_word(f"-{letter}"), next(remaining, MISSING)]
    return (*options, *remaining)


def _rsync(call: Invocation) -> None:
    remaining = iter(call.arguments)
    for word in remaining:
        text = word.value
        if text == "--":
            return
        if is_cluster(text) and "e" in text:
            attached = text.partition("e")[2]
            call.command_lines([with_text(word, attached) if attached else next(remaining, MISSING)])
        elif abbreviates(text, "rsh rsync-path"):
            value = with_text(word, text.partition("=")[2]) if "=" in text else next(remaining, None)
            if value:
                call.command_lines([value], from_home=not abbreviates(text, "rsh"))


def _pager(call: Invocation) -> None:
    for word in call.arguments:
        if not word.fixed and (word.text == "*" or word.text.startswith("+")):
            call.wildcard()
        elif word.value.startswith("+") and ("!" in word.text or "|" in word.text):
            call.script(with_text(word, word.text.lstrip("+!|")), "+!")


def _netcat(call: Invocation) -> None:
    remaining = iter(call.arguments)
    for word in remaining:
        option, equals, text = word.value.partition("=")
        is_line = option.startswith("-e") or abbreviates(option, "exec")
        if not word.fixed:
            call.wildcard()
        elif is_line or option.startswith("-c") or abbreviates(option, "sh-exec"):
            attached = option[2:] if is_cluster(option) else ""
            value = with_text(word, attached or text) if attached or equals else next(remaining, None)
            if value is None:
                call.opaque(option)
            elif is_line:
                call.command_lines([value])
            else:
                call.script(value, "-c")
        elif abbreviates(option, "lua-exec"):
            call.opaque("--lua-exec")


def _socat(call: Invocation) -> None:
    _distrust_unknown_words(call)
    for word in call.arguments:
        kind, colon, rest = word.value.partition(":")
        if not colon:
            continue
        kind = kind.upper()
        value = with_text(word, rest.partition(",")[0])
        if kind == "EXEC":
            call.command_lines([value])
        elif kind == "SYSTEM":
            call.script(value, "SYSTEM")
        elif kind in names(_SOCAT_FILES):
            call.effects.embedded.append(value)


def _openssl(call: Invocation) -> None:
    if names("-engine -provider -provider-path").intersection(values(call.arguments)):
        call.opaque("loading a library")


def _ssh_keygen(call: Invocation) -> None:
    if any(is_cluster(text) and "D" in text for text in values(call.arguments)):
        call.opaque("-D")


def _ansible(call: Invocation) -> None:
    module = last(option_values(call.arguments, long="module-name", attached="-m"))
    name = module.value.removeprefix("ansible.builtin.") if module else ""
    if name in ("", "command", "shell", "raw", "win_shell", "win_command"):
        call.command_lines(option_values(call.arguments, long="args", attached="-a")[-1:])


def _salt(call: Invocation) -> None:
    call.command_lines(option_values(call.arguments, short=_SALT_COMMANDS))
    if option_values(call.arguments, short="cmd.exec_code cmd.exec_code_all"):
        call.opaque("cmd.exec_code")


def _puppet(call: Invocation) -> None:
    texts = values(call.arguments)
    if texts[:1] == ["apply"] and any(text == "-e" or abbreviates(text, "execute") for text in texts):
        call.opaque("apply -e")


PROGRAMS: dict[str, Handler] = by_name(
    {
        "vim nvim vi ex view vimdiff gvim rvim rview evim eview rgvim rgview gview vimx": Invocation.opaque,
        "ed": Invocation.foreign_stdin,
        "nano pico rnano": _CommandOptions("speller", short="-s"),
        "zip": _CommandOptions("unzip-command", short="-TT"),
        "man": _CommandOptions("pager html", attached="-P -H"),
        "sqlite3": _DatabaseClient(r"^[^\S\n]*+\.(?:shell|system)\b\s*+(.*)"),
        "psql mysql mariadb": _DatabaseClient(r"(?:\\!|^(?i:system)\s)\s*+(.*)"),
        "emacs emacsclient": _emacs,
        "gdb": _gdb,
        "deno": _deno,
        "crystal": _crystal,
        "erl": _erl,
        "make gmake": _make,
        "at batch": _at,
        "crontab": _crontab,
        "tar gtar": _tar,
        "rsync": _rsync,
        "less more most": _pager,
        "nc ncat netcat": _netcat,
        "socat": _socat,
        "openssl": _openssl,
        "ssh-keygen": _ssh_keygen,
        "ansible": _ansible,
        "salt salt-call": _salt,
        "puppet": _puppet,
    }
)
