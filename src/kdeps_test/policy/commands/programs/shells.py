"""Shells, and the built-in commands that take Bash text."""

from kdeps_test.policy.commands.options import Grammar, is_cluster, values, with_text, without_leading
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation, by_name, joined

_SHELL = Grammar("oO", "rcfile init-file", signs="-+")


def _shell(call: Invocation) -> None:
    first_other = next((text for text in values(call.arguments) if not is_cluster(text) or "c" in text), "")
    if first_other in ("--version", "--help"):
        return
    reading = call.read(_SHELL)
    call.effects.shell_options += reading.values("O")
    if reading.has("c"):
        if reading.operands:
            call.script(reading.operands[0], "-c")
    elif reading.has("s") or not reading.operands:
        call.shell_stdin()


def _eval(call: Invocation) -> None:
    if words := without_leading("--", call.arguments):
        call.script(joined(words))


def _trap(call: Invocation) -> None:
    reading = call.read(Grammar())
    if len(reading.operands) > 1 and reading.first_operand != "-":
        call.script(reading.operands[0])


def _alias(call: Invocation) -> None:
    for word in call.arguments:
        if not word.fixed:
            call.wildcard()
        elif "=" in word.text:
            call.script(with_text(word, word.text.partition("=")[2]))


PROGRAMS: dict[str, Handler] = by_name(
    {"sh bash rbash zsh dash ksh mksh ash yash posh": _shell, "eval": _eval, "trap": _trap, "alias": _alias}
)
