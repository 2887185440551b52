"""What a line may change about the shell itself. One mention anywhere casts its doubt on the whole line."""

from collections.abc import Iterable, Iterator

from kdeps_test.policy.bash.expansion import is_unportable
from kdeps_test.policy.bash.index import Survey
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


def doubts_in(survey: Survey) -> set[str]:
    if _doubts_everything(survey):
        return set(_EVERYTHING)
    text = "\n".join(_literal_texts(survey))
    doubts = {doubt for variable, raised in _VARIABLES.items() if variable in text for doubt in raised}
    for _, arguments in survey.calls:
        doubts |= doubts_of_options(_after("shopt", arguments))
    return doubts


def doubts_of_options(options: Iterable[Word]) -> set[str]:
    doubts: set[str] = set()
    for option in options:
        if not option.fixed:
            return set(_EVERYTHING)
        if option.text in _SHELL_OPTIONS:
            doubts.add(_SHELL_OPTIONS[option.text])
    return doubts


def aliases_in(survey: Survey) -> Iterator[tuple[str, str]]:
    """The name and the body of each alias that the script defines."""
    for _, arguments in survey.calls:
        for text in values(_after("alias", arguments)):
            name, equals, body = text.partition("=")
            if equals:
                yield name, body


def _after(keyword: str, words: tuple[Word, ...]) -> tuple[Word, ...]:
    texts = values(words)
    return words[texts.index(keyword) + 1 :] if keyword in texts else ()


def _doubts_everything(survey: Survey) -> bool:
    return (
        any(map(is_unportable, survey.all(tree.SingleQuoted)))
        or any(_may_set_anything(call.words) for call, _ in survey.calls)
        or any(isinstance(argument, tree.Word) and tree.has_expansion(argument) for argument in survey.declared)
    )


def _may_set_anything(words: tuple[tree.Word, ...]) -> bool:
    texts = [word.unquoted for word in words]
    return texts[0] in ("source", ".") or (not names(_MAY_SET_ANYTHING).isdisjoint(texts) and tree.has_expansion(words))


def _literal_texts(survey: Survey) -> list[str]:
    declared = tuple(argument for argument in survey.declared if isinstance(argument, tree.Word))
    return [
        *[node.text for node in survey.all(tree.Literal)],
        *[node.text for node in survey.all(tree.SingleQuoted)],
        *[node.text for node in survey.all(tree.ExtendedGlob)],
        *[node.name for node in survey.all(tree.Assignment)],
        *[node.name for node in survey.all(tree.Function)],
        *[node.variable for node in survey.all(tree.Loop)],
        *[node.descriptor for node in survey.all(tree.Redirect)],
        *[node.name for node in survey.all(tree.Parameter) if _exposes_name(node)],
        *[word.value for _, arguments in survey.calls for word in arguments],
        *values(survey.expander.expand_all(declared)),
    ]


def _exposes_name(parameter: tree.Parameter) -> bool:
    """Reading, slicing and replacing do not count as a mention of the variable; the other operators do."""
    return parameter.operator not in ("", ":", "/", "//") and not parameter.lists_names
