"""Programs with arguments that are patterns and not paths, and programs that read `.` without being told to."""

from itertools import pairwise

from kdeps_test.policy.commands.analysis import Layer
from kdeps_test.policy.commands.options import Grammar, Reading, abbreviates, names, search, values
from kdeps_test.policy.commands.programs.invocation import by_name
from kdeps_test.policy.platforms.folding import fold

_GREP = Grammar(
    short="efABCmdD",
    long="""regexp file after-context before-context context max-count include exclude exclude-dir exclude-from
    devices directories label binary-files""",
    long_flags="""binary basic-regexp extended-regexp fixed-strings perl-regexp ignore-case no-ignore-case word-regexp
    line-regexp invert-match count files-with-matches files-without-match only-matching quiet silent no-messages
    byte-offset with-filename no-filename line-number initial-tab null null-data text recursive dereference-recursive
    line-buffered color colour no-group-separator""",
    abbreviable=True,
    permutes=True,
)
_GIT_GREP = Grammar(
    short="efABCm",
    long="regexp file after-context before-context context max-count threads max-depth",
    long_flags="""ignore-case word-regexp invert-match line-number column count files-with-matches name-only
    files-without-match null only-matching quiet heading break full-name no-index untracked cached recurse-submodules
    fixed-strings basic-regexp extended-regexp perl-regexp all-match and or not show-function function-context text
    color no-color""",
    abbreviable=True,
    permutes=True,
)
_RIPGREP = Grammar(
    short="efgtTABCmjMEr",
    long="""regexp file glob type type-not after-context before-context context max-count threads max-columns encoding
    replace max-depth ignore-file""",
    long_flags="""no-heading heading line-number no-line-number ignore-case case-sensitive smart-case hidden no-ignore
    files-with-matches files-without-match count count-matches fixed-strings word-regexp line-regexp invert-match
    multiline with-filename no-filename only-matching follow json vimgrep text quiet""",
    permutes=True,
)

_GREPS = "grep egrep fgrep zgrep"
_SEARCHES = {**by_name({_GREPS: _GREP, "rg ripgrep": _RIPGREP}), "git grep": _GIT_GREP}
_SEPARATORS = by_name({"cut": "d delimiter", "sort": "t field-separator", "awk gawk mawk nawk": "F field-separator"})
_PATTERN_OPTIONS = "e f regexp file"


def split_program(layer: Layer) -> tuple[str, Layer]:
    """The folded name, which for git includes the subcommand, and the arguments after it."""
    name = fold(layer[0].value)
    return (f"git {layer[1].value}", layer[2:]) if name == "git" and len(layer) > 1 else (name, layer[1:])


def exempt_positions(layer: Layer) -> set[int]:
    """The places in the layer that hold a pattern or a separator."""
    name, arguments = split_program(layer)
    if name == "tr":
        positions = list(range(len(arguments)))
    elif name in _SEPARATORS:
        positions = [
            place for option in search(arguments, _SEPARATORS[name]) for place in range(option.start, option.end)
        ]
    elif name in _SEARCHES:
        positions = _pattern_positions(_SEARCHES[name], arguments)
    else:
        return set()
    return {position + len(layer) - len(arguments) for position in positions}


def _pattern_positions(grammar: Grammar, arguments: Layer) -> list[int]:
    reading = grammar.read(arguments)
    if reading.has(_PATTERN_OPTIONS) or _is_ambiguous(grammar, reading):
        return [place for option in reading.named("e regexp") for place in range(option.start, option.end)]
    return reading.operand_positions[:1]


def _is_ambiguous(grammar: Grammar, reading: Reading) -> bool:
    """Whether the first operand may be something other than the pattern. BSD grep's `-C` takes no separate value."""
    known = names(grammar.long) | names(grammar.long_flags)
    return (
        reading.unknown_operand
        or any(option.long and option.name not in known for option in reading.options)
        or (grammar is _GREP and any(option.end > option.start + 1 for option in reading.named("C")))
    )


def reads_working_directory(layer: Layer) -> bool:
    name, arguments = split_program(layer)
    texts = values(arguments)
    if name in names(_GREPS):
        reading = _GREP.read(arguments)
        recurses = values(reading.values("d directories"))[-1:] == ["recurse"]
        return (recurses or reading.has("r R recursive dereference-recursive")) and _has_no_paths(reading)
    if name in names("rg ripgrep ag ack ack-grep pt ugrep"):
        reading = _RIPGREP.read(arguments)
        return not reading.operands if reading.has("files") else _has_no_paths(reading)
    if name == "git grep":
        return _has_no_paths(_GIT_GREP.read(arguments), ignored=("(", ")"))
    if name == "git add":
        return any(text in ("-A", "-u") or abbreviates(text, "all update no-ignore-removal") for text in texts)
    if name == "find":
        return not texts or texts[0] in ("(", "!") or texts[0].startswith("-")
    if name in names("python python2 python3 pypy pypy3"):
        serves = not {("-m", "http.server"), ("-m", "SimpleHTTPServer")}.isdisjoint(pairwise(texts))
        return serves and "-d" not in texts and "--directory" not in texts
    return name == "php" and "-S" in texts and "-t" not in texts


def _has_no_paths(reading: Reading, ignored: tuple[str, ...] = ()) -> bool:
    operands = [word for word in reading.operands if word.value not in ignored]
    return len(operands) <= (0 if reading.has(_PATTERN_OPTIONS, exact=True) else 1)
