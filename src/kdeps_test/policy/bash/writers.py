"""Commands and constructs that can set a variable without an assignment that names it."""

from kdeps_test.policy.bash.index import ScriptIndex
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.commands.analysis import Layer, Word
from kdeps_test.policy.commands.options import Grammar, Reading, names

_WRITERS = """
    read readarray mapfile getopts let source . eval alias trap enable declare typeset local export readonly unset
    coproc vared zparseopts zstyle getln integer float private zmodload emulate autoload functions noglob"""

_GRAMMARS = {"printf": Grammar("v"), "print": Grammar("vCufxX"), "wait": Grammar("p")}
_OPTION_THAT_NAMES_A_VARIABLE = {"printf": "v", "print": "v", "wait": "p"}


def read_writing_options(name: str, arguments: Layer) -> Reading:
    return _GRAMMARS[name].read(arguments)


def may_write_any_variable(index: ScriptIndex) -> bool:
    return (
        index.has(tree.Function)
        or any(prefixed.keyword == "coproc" for prefixed in index.all(tree.Prefixed))
        or any(redirect.descriptor.startswith("{") for redirect in index.all(tree.Redirect))
        or not all(index.expander.expand_one(call.node.words[0]).fixed for call in index.calls)
        or any(_is_writer(call.words) for call in index.calls)
    )


def _is_writer(words: Layer) -> bool:
    position = 0
    while position < len(words) and words[position].value in ("command", "builtin"):
        position += 1
        while position < len(words) and words[position].value.startswith("-"):
            position += 1
    return position < len(words) and _writes(words[position], words[position + 1 :])


def _writes(program: Word, arguments: Layer) -> bool:
    if program.value in _GRAMMARS:
        reading = read_writing_options(program.text, arguments)
        return reading.unknown_operand or reading.has(_OPTION_THAT_NAMES_A_VARIABLE[program.text])
    return not program.fixed or program.text in names(_WRITERS)
