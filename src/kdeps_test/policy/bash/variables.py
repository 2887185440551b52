"""Which variables of a script are simple enough for their value to be known.

The lists hold zsh's names and syntax too, since an agent's shell may be zsh.
"""

import re
from collections import Counter
from itertools import pairwise

from kdeps_test.policy.bash.expansion import has_zsh_flag
from kdeps_test.policy.bash.index import ScriptIndex
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.bash.syntax.conditional import NUMERIC_COMPARISONS
from kdeps_test.policy.bash.writers import may_write_any_variable
from kdeps_test.policy.commands.budget import STEPS_PER_NODE, Budget
from kdeps_test.policy.commands.options import names

MAX_ASSIGNMENTS = 256

INTEGER_NAMES = """
    HISTSIZE SAVEHIST LINENO COLUMNS LINES RANDOM SECONDS ERRNO SHLVL TMOUT OPTIND KEYTIMEOUT LISTMAX MAILCHECK PERIOD
    DIRSTACKSIZE LOGCHECK TRY_BLOCK_ERROR TRY_BLOCK_INTERRUPT HISTCMD ZLE_RPROMPT_INDENT BAUD UID EUID GID EGID"""
_SPECIAL_PREFIXES = ("BASH", "COMP_", "READLINE_", "LC_")
_SPECIAL_NAMES = """
    LANG HOME IFS PATH CDPATH PWD OLDPWD ENV SHELLOPTS GLOBIGNORE POSIXLY_CORRECT PS1 PS2 PS3 PS4 PROMPT_COMMAND
    RANDOM SRANDOM SECONDS LINENO EPOCHSECONDS EPOCHREALTIME PPID UID EUID GROUPS HOSTNAME HOSTTYPE OSTYPE MACHTYPE
    OPTIND OPTARG OPTERR REPLY FUNCNAME PIPESTATUS MAPFILE DIRSTACK HISTCMD HISTFILE TMOUT SHLVL SHELL COLUMNS LINES
    TMPDIR _ path cdpath fpath manpath mailpath module_path psvar watch status pipestatus argv options parameters
    commands functions aliases reply match mbegin mend MATCH MBEGIN MEND ERRNO ZDOTDIR TTY TTYIDLE USERNAME LOGNAME
    signals prompt PROMPT PROMPT2 PROMPT3 PROMPT4 RPROMPT"""
_ZSH_PREFIXES = ("nocorrect", "repeat", "noglob", "foreach")
_ZSH_MODIFIER = r"\[|:[aAcehlPqQrRstuUx&]"
_EXPANDED_IN_VALUES = frozenset("{}~*?[]")


def resolvable_names(index: ScriptIndex, budget: Budget) -> frozenset[str]:
    """The names that are written once, in a script where nothing else can change them."""
    assignments = index.all(tree.Assignment)
    if not 0 < len(assignments) <= MAX_ASSIGNMENTS or not _is_simple(index):
        return frozenset()
    if not all(_is_plain(assignment, budget) for assignment in assignments):
        return frozenset()
    writes = Counter(assignment.name for assignment in assignments)
    loop_variables = {loop.variable for loop in index.all(tree.Loop)}
    return frozenset(name for name, count in writes.items() if count == 1) - loop_variables


def _is_simple(index: ScriptIndex) -> bool:
    sequences = [
        *[word.parts for word in index.all(tree.WrittenWord)],
        *[quoted.parts for quoted in index.all(tree.DoubleQuoted)],
        *[tuple(redirect.body) for redirect in index.all(tree.Redirect)],
    ]
    return not (
        index.has(tree.Calculation, tree.Arithmetic, tree.Conditional)
        or any(loop.keyword == "for" and not loop.variable for loop in index.all(tree.Loop))
        or any(declaration.keyword not in ("export", "readonly") for declaration in index.all(tree.Declaration))
        or any(isinstance(argument, tree.WrittenWord) for argument in index.declared)
        or not all(parameter.bare for parameter in index.all(tree.Parameter))
        or any(has_zsh_flag(literal.text) for literal in index.all(tree.Literal))
        or any(_is_modified(*pair) for parts in sequences for pair in pairwise(parts))
        or any(_evaluates_words(call.node.words) for call in index.calls)
        or may_write_any_variable(index)
    )


def _is_modified(part: tree.Part, following: tree.Part) -> bool:
    """Whether zsh would read on after `$x`, as in `$x[1]` or `$x:r`."""
    is_short = isinstance(part, tree.Parameter) and not part.braced
    return is_short and isinstance(following, tree.Literal) and re.match(_ZSH_MODIFIER, following.text) is not None


def _evaluates_words(words: tuple[tree.WrittenWord, ...]) -> bool:
    name = words[0].unquoted
    return name in _ZSH_PREFIXES or (name == "test" and any(word.unquoted in NUMERIC_COMPARISONS for word in words))


def _is_plain(assignment: tree.Assignment, budget: Budget) -> bool:
    name = assignment.name
    if name.startswith(_SPECIAL_PREFIXES) or name in names(_SPECIAL_NAMES) or name in names(INTEGER_NAMES):
        return False
    nodes = tree.walk(assignment.value)
    budget.spend(STEPS_PER_NODE * len(nodes))
    texts = [node.text for node in nodes if isinstance(node, (tree.Literal, tree.ExtendedGlob))]
    texts += [node.name for node in nodes if isinstance(node, tree.Parameter)]
    return assignment.array is None and _EXPANDED_IN_VALUES.isdisjoint("".join(texts))
