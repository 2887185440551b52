"""`ssh` and the programs that copy files through it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Word
from kdeps_test.policy.commands.options import Grammar, with_text
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation, by_name, joined

MAX_READINGS = 16

_GRAMMAR = Grammar("BbcDEeFIiJLlmOoPpQRSWw")
_WITHOUT_SHELL = frozenset("NGVWOn")


class _Reading(NamedTuple):
    position: int = 0
    letters: frozenset[str] = frozenset()
    has_destination: bool = False
    options_ended: bool = False


def _ssh(call: Invocation) -> None:
    _options(call, logs_in=True)
    for reading in islice(_readings(call), MAX_READINGS):
        if "s" in reading.letters:
            continue
        if command := call.arguments[reading.position :]:
            call.command_lines([joined(command)], from_home=True)
        elif reading.has_destination and not reading.letters & _WITHOUT_SHELL:
            call.shell_stdin(from_home=True)


def _readings(call: Invocation) -> Iterator[_Reading]:
    """Each way to read the arguments up to the remote command. An unknown word may be a flag or an operand."""
    pending = [_Reading()]
    while pending:
        yield _read_on(call, pending.pop(), pending)


def _read_on(call: Invocation, reading: _Reading, pending: list[_Reading]) -> _Reading:
    """Continue a reading up to the remote command. For each unknown word, queue a reading that skips it."""
    words = call.arguments
    while reading.position < len(words):
        word = words[reading.position]
        past_word = reading._replace(position=reading.position + 1)
        if not word.fixed:
            call.wildcard()
            pending.append(past_word)
        if not reading.options_ended and word.value == "--":
            reading = past_word._replace(options_ended=True)
        elif not reading.options_ended and _GRAMMAR.is_option(word):
            options = _GRAMMAR.cluster_at(words, reading.position)
            letters = {option.name for option in options if option.name.isascii()}
            reading = reading._replace(position=options[-1].end, letters=reading.letters | letters)
        elif reading.has_destination:
            break
        else:
            reading = past_word._replace(has_destination=True)
    return reading


def _options(call: Invocation, logs_in: bool = False) -> None:
    """Find the options that run something, even among the words of the remote command."""
    words, position = call.arguments, 0
    while position < len(words) and words[position].value != "--":
        if not _GRAMMAR.is_option(words[position]):
            position += 1
            continue
        option = _GRAMMAR.cluster_at(words, position)[-1]
        letter, value = option.name, option.value
        position = option.end
        if not value or position > len(words):
            continue
        if letter == "o":
            _setting(call, value, logs_in)
        elif letter == "S" and not logs_in:
            call.command_lines([value])
        elif letter == "I" and logs_in:
            call.opaque("-I")


def _setting(call: Invocation, setting: Word, logs_in: bool) -> None:
    if not setting.fixed:
        call.wildcard()
        return
    key, *rest = re.split(r"[= \t]+", setting.text.strip(), maxsplit=1)
    value = [with_text(setting, text) for text in rest]
    if key.lower() in ("proxycommand", "localcommand", "knownhostscommand"):
        call.command_lines(value)
    elif key.lower() == "remotecommand" and logs_in:
        call.command_lines(value, from_home=True)
    elif key.lower() in ("pkcs11provider", "securitykeyprovider"):
        call.opaque(f"-o {key}")


PROGRAMS: dict[str, Handler] = by_name({"ssh slogin": _ssh, "scp sftp": _options})
