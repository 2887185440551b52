"""Finds the settings of the shell that a line may change, and the aliases that it defines.

A change that is found anywhere applies to the whole line, also to the text before it.
"""

from collections.abc import Iterable, Iterator

from kdeps_test.policy.bash.expansion import is_unportable
from kdeps_test.policy.bash.index import ScriptIndex
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.commands.analysis import Word
from kdeps_test.policy.commands.options import names, values

HOME = "home"
CD_SEARCH = "cd search"
DOTGLOB = "dotglob"
GLOBSTAR = "globstar"
NOCASEGLOB = "nocaseglob"
LASTPIPE = "lastpipe"
_EVERYTHING = frozenset((HOME, CD_SEARCH, DOTGLOB, GLOBSTAR, NOCASEGLOB, LASTPIPE))

_VARIABLES = {"HOME": {HOME}, "CDPATH": {CD_SEARCH}, "GLOBIGNORE": {DOTGLOB}, "BASHOPTS": set(_EVERYTHING)}
_SHELL_OPTIONS = {"cdable_vars": CD_SEARCH, **{name: name for name in (DOTGLOB, GLOBSTAR, NOCASEGLOB, LASTPIPE)}}
_MAY_SET_ANYTHING = (
    "-v . read readarray mapfile export declare typeset local readonly unset getopts let source eval shopt"
)


def state_changed_by(index: ScriptIndex) -> set[str]:
    if _may_change_everything(index):
        return set(_EVERYTHING)
    text = "\n".join(_literal_texts(index))
    changed: set[str] = set()
    for variable, settings in _VARIABLES.items():
        if variable in text:
            changed |= settings
    for call in index.calls:
        changed |= state_changed_by_options(_after("shopt", call.words))
    return changed


def state_changed_by_options(options: Iterable[Word]) -> set[str]:
    changed: set[str] = set()
    for option in options:
        if not option.fixed:
            return set(_EVERYTHING)
        if option.text in _SHELL_OPTIONS:
            changed.add(_SHELL_OPTIONS[option.text])
    return changed


def aliases_in(index: ScriptIndex) -> Iterator[tuple[str, str]]:
    """The name and the body of each alias that the script defines."""
    for call in index.calls:
        for text in values(_after("alias", call.words)):
            name, equals, body = text.partition("=")
            if equals:
                yield name, body


def _after(keyword: str, words: tuple[Word, ...]) -> tuple[Word, ...]:
    texts = values(words)
    return words[texts.index(keyword) + 1 :] if keyword in texts else ()


def _may_change_everything(index: ScriptIndex) -> bool:
    return (
        any(map(is_unportable, index.all(tree.SingleQuoted)))
        or any(_may_set_anything(call.node.words) for call in index.calls)
        or any(isinstance(argument, tree.WrittenWord) and tree.has_expansion(argument) for argument in index.declared)
    )


def _may_set_anything(words: tuple[tree.WrittenWord, ...]) -> bool:
    texts = [word.unquoted for word in words]
    return texts[0] in ("source", ".") or (not names(_MAY_SET_ANYTHING).isdisjoint(texts) and tree.has_expansion(words))


def _literal_texts(index: ScriptIndex) -> list[str]:
    declared = tuple(argument for argument in index.declared if isinstance(argument, tree.WrittenWord))
    return [
        *[node.text for node in index.all(tree.Literal)],
        *[node.text for node in index.all(tree.SingleQuoted)],
        *[node.text for node in index.all(tree.ExtendedGlob)],
        *[node.name for node in index.all(tree.Assignment)],
        *[node.name for node in index.all(tree.Function)],
        *[node.variable for node in index.all(tree.Loop)],
        *[node.descriptor for node in index.all(tree.Redirect)],
        *[node.name for node in index.all(tree.Parameter) if _exposes_name(node)],
        *[word.value for call in index.calls for word in call.words],
        *values(index.expander.expand_all(declared)),
    ]


def _exposes_name(parameter: tree.Parameter) -> bool:
    """Whether an expansion counts as a mention of its variable. Reading, slicing and replacing do not."""
    return parameter.operator not in ("", ":", "/", "//") and not parameter.lists_names
