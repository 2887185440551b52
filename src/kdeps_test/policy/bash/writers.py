"""Commands and constructs that can set a variable without an assignment that names it."""

from kdeps_test.policy.bash.index import ScriptIndex
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.commands.analysis import Layer, Word
from kdeps_test.policy.commands.options import Grammar, Reading, names

_WRITERS = """
    read readarray mapfile getopts let source . eval alias trap enable declare typeset local export readonly unset
    coproc vared zparseopts zstyle getln integer float private zmodload emulate autoload functions noglob"""

# The options of each command, and the one among them that names a variable to set.
_WRITING_OPTIONS = {"printf": (Grammar("v"), "v"), "print": (Grammar("vCufxX"), "v"), "wait": (Grammar("p"), "p")}


def read_writing_options(name: str, arguments: Layer) -> Reading:
    return _WRITING_OPTIONS[name][0].read(arguments)


def may_write_any_variable(index: ScriptIndex) -> bool:
    return (
        index.has(tree.Function)
        or any(prefixed.keyword == "coproc" for prefixed in index.all(tree.Prefixed))
        or any(redirect.descriptor.startswith("{") for redirect in index.all(tree.Redirect))
        or any(not index.expander.expand_one(call.words[0]).fixed or _is_writer(words) for call, words in index.calls)
    )


def _is_writer(words: Layer) -> bool:
    position = 0
    while position < len(words) and words[position].value in ("command", "builtin"):
        position += 1
        while position < len(words) and words[position].value.startswith("-"):
            position += 1
    return position < len(words) and _writes(words[position], words[position + 1 :])


def _writes(program: Word, arguments: Layer) -> bool:
    if program.value in _WRITING_OPTIONS:
        reading = read_writing_options(program.text, arguments)
        return reading.unknown_operand or reading.has(_WRITING_OPTIONS[program.text][1])
    return not program.fixed or program.text in names(_WRITERS)
