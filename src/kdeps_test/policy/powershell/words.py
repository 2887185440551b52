"""From PowerShell's arguments to the words that patterns and the tables of programs read."""

from kdeps_test.policy.commands.analysis import Kind, Layer, Word, fixed_word
from kdeps_test.policy.platforms.filesystem import exists
from kdeps_test.policy.powershell.binding import Binding
from kdeps_test.policy.powershell.scope import Scope
from kdeps_test.policy.powershell.syntax import tree
from kdeps_test.policy.powershell.wildcards import has_wildcard


def word_of(node: tree.Syntax | None) -> Word:
    """The word for one value, with no wildcard or `~` expanded."""
    source = node.source if node else ""
    literal = tree.literal_of(node)
    if literal is not None:
        return Word(Kind.FIXED, literal, source)
    if isinstance(node, tree.Template):
        return _partly_known(node.parts, source)
    if isinstance(node, tree.NamedArgument):
        return _named_word(node)
    return Word(Kind.SINGLE if isinstance(node, (tree.ScriptBlock, tree.Number)) else Kind.MULTI, "*", source)


def _named_word(node: tree.NamedArgument) -> Word:
    name = node.dash + node.name
    if not node.value:
        return Word(Kind.FIXED, name, node.source)
    literal = tree.literal_of(node.value)
    if literal is not None:
        return Word(Kind.FIXED, f"{name}:{literal}", node.source)
    parts = node.value.parts if isinstance(node.value, tree.Template) else (node.value,)
    return _partly_known((f"{name}:", *parts), node.source)


def _partly_known(parts: tuple[str | tree.Syntax, ...], source: str) -> Word:
    """One unknown word. Its known text limits what it can be, unless that text would read as a glob."""
    pieces = [""]
    for part in parts:
        if isinstance(part, str):
            pieces[-1] += part
        elif pieces[-1] or len(pieces) == 1:
            pieces.append("")
    if any(has_wildcard(piece) or "\\" in piece for piece in pieces):
        return Word(Kind.SINGLE, "*", source)
    return Word(Kind.SINGLE, "*".join(pieces), source, shape=tuple(pieces))


def cmdlet_word(node: tree.Syntax, scope: Scope) -> Word:
    """The word for one value of a cmdlet. Only on POSIX does a bare wildcard make it a glob."""
    word = word_of(node)
    if scope.on_windows:
        return word._replace(shape=())  # which only serves to protect /proc and /dev
    return word._replace(kind=Kind.GLOB) if _is_bare(node) and has_wildcard(word.text) else word


def cmdlet_words(arguments: tuple[tree.Syntax, ...], scope: Scope) -> Layer:
    return tuple([cmdlet_word(item, scope) for node in arguments for item in tree.items_of(node)])


def bound_words(binding: Binding, scope: Scope) -> Layer:
    """The arguments of a call with each parameter under its full name."""
    words = []
    for argument in binding.arguments:
        is_switch, value = argument.parameter.is_switch, argument.value
        if is_switch and isinstance(value, tree.Variable) and value.name.lower() == "false":
            continue
        if argument.is_named:
            words.append(fixed_word(f"-{argument.parameter.name}"))
        if value and not is_switch:
            words += cmdlet_words((value,), scope)
    return tuple(words)


def program_words(arguments: tuple[tree.Syntax, ...], scope: Scope) -> Layer:
    return tuple([_program_word(item, scope) for node in arguments for item in tree.items_of(node)])


def _program_word(node: tree.Syntax, scope: Scope) -> Word:
    word = cmdlet_word(node, scope)
    if word.fixed and (not word.text or '"' in word.text):  # some versions of PowerShell drop or split these
        return Word(Kind.MULTI, "*", word.source)
    if not (scope.on_windows and _is_bare(node)):
        return word
    kind = Kind.GLOB if has_wildcard(word.text) else Kind.FIXED
    at_home = scope.under_home(word.text)
    if at_home and (scope.directory is None or has_entry_named_tilde(scope)):
        return Word(Kind.MULTI if kind is Kind.GLOB else Kind.SINGLE, "*", word.source)
    return Word(kind, at_home or word.text, word.source)


def has_entry_named_tilde(scope: Scope) -> bool:
    return scope.directory is not None and exists(scope.host.filesystem, f"{scope.directory.path}/~")


def _is_bare(node: tree.Syntax) -> bool:
    return isinstance(node, tree.Text) and node.bare
