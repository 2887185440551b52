"""Cmdlets that run code, start programs or change what a name means."""

from collections.abc import Callable
from dataclasses import replace

from kdeps_test.policy.commands.analysis import Kind, Layer, Word
from kdeps_test.policy.platforms.interface import Directory
from kdeps_test.policy.powershell.binding import bind
from kdeps_test.policy.powershell.cmdlet_call import CmdletCall
from kdeps_test.policy.powershell.cmdlets import CmdletParameter
from kdeps_test.policy.powershell.dotnet import is_harmless_method, is_harmless_type
from kdeps_test.policy.powershell.programs import record_program
from kdeps_test.policy.powershell.syntax import tree
from kdeps_test.policy.powershell.words import word_of

_BLOCK_RUNNERS = (
    "invoke-command",
    "measure-command",
    "new-module",
    "register-argumentcompleter",
    "register-engineevent",
    "register-objectevent",
    "register-wmievent",
    "start-job",
    "start-threadjob",
    "trace-command",
)
_CODE_FROM_ELSEWHERE = ("filepath", "literalpath", "pspath", "initializationscript")
_LOADING_AN_ASSEMBLY = (CmdletParameter("AssemblyName", ()), CmdletParameter("PassThru", (), is_switch=True))


def _run_block(call: CmdletCall) -> None:
    has_block = any(isinstance(value, tree.ScriptBlock) for value in tree.values_among(call.arguments))
    written = tuple(node.name.lower() for node in call.arguments if isinstance(node, tree.NamedArgument))
    if not has_block or any(name.startswith(written) for name in _CODE_FROM_ELSEWHERE):
        call.add_inline_code()


def _add_type(call: CmdletCall) -> None:
    if not bind(replace(call.cmdlet, parameters=_LOADING_AN_ASSEMBLY), call.arguments):
        call.add_inline_code()


def _new_object(call: CmdletCall) -> None:
    if call.values("ComObject") or not is_harmless_type(call.literal("TypeName") or ""):
        call.add_inline_code()


def _for_each_object(call: CmdletCall) -> None:
    for value in tree.values_among(call.arguments):
        if isinstance(value, (tree.ScriptBlock, tree.Number)):
            continue
        if not isinstance(value, tree.Text):
            call.add_inline_code()
        elif not is_harmless_method(value.value):
            call.scope.add_hidden_code("a member that may be a method", call.source)


def _where_object(call: CmdletCall) -> None:
    values = tree.values_among(call.arguments)
    if values and not isinstance(values[0], (tree.ScriptBlock, tree.Text)):
        call.add_inline_code()


def _set_alias(call: CmdletCall) -> None:
    name = call.literal("Name")
    if name is None:
        call.scope.definitions.may_alias_any_name = True
    else:
        call.scope.definitions.aliases.add(name.lower())
        call.scope.add_hidden_code("a new alias", call.source)


def _new_drive(call: CmdletCall) -> None:
    call.scope.definitions.has_new_drive = True
    call.scope.add_hidden_code("a new drive", call.source)


def _invoke_item(call: CmdletCall) -> None:
    items = [word_of(node) for node in call.values("Path", "LiteralPath")]
    for item in items:
        if item.fixed:
            program = item._replace(text=call.scope.namespace.program_name(item.text))
            call.scope.collector.add_command(((program,),), call.source)
    if not items or not all(item.fixed for item in items):
        call.scope.add_unknown_command(call.source)


def _start_process(call: CmdletCall) -> None:
    program = call.literal("FilePath")
    if program is None:
        call.scope.add_unknown_command(call.source)
    else:
        scope = replace(call.scope, directory=_working_directory(call))
        record_program(program, _argument_list(call), call.source, scope)
    for table in call.values("Environment"):
        _set_environment(table, call)


def _working_directory(call: CmdletCall) -> Directory | None:
    if not call.values("WorkingDirectory"):
        return call.scope.directory
    text = call.literal("WorkingDirectory") or ""
    return call.scope.namespace.enter(text, None) if call.scope.namespace.is_absolute(text) else None


def _argument_list(call: CmdletCall) -> Layer:
    words = []
    for node in call.values("ArgumentList"):
        text = tree.literal_of(node)
        if text is None or '"' in text:
            words.append(Word(Kind.MULTI, "*", node.source))
        else:
            words += [Word(Kind.FIXED, piece, node.source) for piece in text.split()]
    return tuple(words)


def _set_environment(table: tree.Syntax, call: CmdletCall) -> None:
    if not isinstance(table, tree.HashTable):
        call.add_inline_code()
        return
    for entry in table.entries:
        name = tree.literal_of(entry.key)
        if name is None:
            call.add_inline_code()
        else:
            call.scope.set_environment(name, word_of(tree.sole_expression(entry.value)), entry.source)


CODE_CMDLETS: dict[str, Callable[[CmdletCall], None]] = {
    **dict.fromkeys(_BLOCK_RUNNERS, _run_block),
    "add-type": _add_type,
    "foreach-object": _for_each_object,
    "invoke-item": _invoke_item,
    "new-alias": _set_alias,
    "new-object": _new_object,
    "new-psdrive": _new_drive,
    "set-alias": _set_alias,
    "start-process": _start_process,
    "where-object": _where_object,
}
