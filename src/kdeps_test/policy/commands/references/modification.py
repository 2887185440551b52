"""The places that a program changes although none of its words names them."""

from collections.abc import Callable, Iterator

from kdeps_test.policy.commands.analysis import Access, Certainty, Layer, Reference, Word, fixed_word
from kdeps_test.policy.commands.options import Grammar, abbreviates, is_cluster, values
from kdeps_test.policy.commands.programs.invocation import by_name
from kdeps_test.policy.commands.references.finder import PathFinder
from kdeps_test.policy.commands.references.searches import split_program
from kdeps_test.policy.commands.references.windows_copiers import WINDOWS_COPIERS
from kdeps_test.policy.platforms.filesystem import is_folder


def _has_long(texts: list[str], long: str) -> bool:
    return any(abbreviates(text, long) for text in texts)


def _works_here(texts: list[str], short: str, long: str = "") -> bool:
    """Whether no option names another directory."""
    return not any(text.startswith(short) or (long and text.partition("=")[0] == long) for text in texts)


def _tar_extracts_here(texts: list[str]) -> bool:
    letters = [text for index, text in enumerate(texts) if is_cluster(text) or (index == 0 and text[:1] != "-")]
    return ("x" in "".join(letters) or _has_long(texts, "extract get")) and _works_here(texts, "-C", "--directory")


def _applies_patch(texts: list[str]) -> bool:
    return {"--check", "--stat", "--numstat", "--summary"}.isdisjoint(texts) or _has_long(texts, "apply")


# Each program, and the test of its arguments.
_Table = dict[str, Callable[[list[str]], bool]]
_CHANGE_WORKING_DIRECTORY: _Table = {
    **dict.fromkeys(("tar", "bsdtar", "gtar"), _tar_extracts_here),
    "unzip": lambda texts: _works_here(texts, "-d"),
    "patch": lambda texts: _works_here(texts, "-d", "--directory"),
}
_CHANGE_WORK_TREE: _Table = {
    **dict.fromkeys(("git clean", "git am"), lambda _: True),
    "git reset": lambda texts: _has_long(texts, "hard merge keep"),
    "git stash": lambda texts: texts[:1] not in (["list"], ["show"]),
    "git apply": _applies_patch,
}
_COPIERS = by_name(
    {
        "cp mv ln": Grammar("St", "target-directory suffix", abbreviable=True, permutes=True),
        "install": Grammar(
            "gmoSt",
            "group mode owner suffix target-directory strip-program",
            long_flags="strip",
            abbreviable=True,
            permutes=True,
        ),
        "rsync": Grammar(
            "efBTM",
            """rsh filter exclude include exclude-from include-from files-from temp-dir partial-dir compare-dest
            copy-dest link-dest backup-dir suffix chmod chown usermap groupmap log-file out-format password-file
            max-size min-size bwlimit timeout contimeout port block-size rsync-path iconv remote-option""",
            permutes=True,
        ),
        "scp": Grammar("cDFiJloPS", permutes=True),
    }
)


def changed_places(layers: list[Layer], written: Layer, source: str, finder: PathFinder) -> Iterator[Reference]:
    programs = [split_program(layer) for layer in layers]

    def listed_in(table: _Table) -> bool:
        return any(name in table and table[name](values(arguments)) for name, arguments in programs)

    if listed_in(_CHANGE_WORKING_DIRECTORY):
        yield finder.path(".", Access.MENTION, source)
    if listed_in(_CHANGE_WORK_TREE):
        for path in _work_trees(written):
            yield finder.path(path, Access.MENTION, source)._replace(repository=True)
    for name, arguments in programs:
        if name in _COPIERS:
            yield from _destinations(name, arguments, finder)
        elif name in WINDOWS_COPIERS and finder.namespace.platform == "windows":
            yield from WINDOWS_COPIERS[name](arguments, finder)


def _work_trees(written: Layer) -> Iterator[str]:
    """The directories whose work tree a git command may change."""
    yield "."
    for position, text in enumerate(values(written)):
        option, equals, value = text.partition("=")
        if text in ("-C", "--work-tree", "--git-dir"):
            yield from (word.text for word in written[position + 1 : position + 2] if word.fixed)
        elif equals and option in ("--work-tree", "--git-dir"):
            yield value


def _destinations(name: str, arguments: Layer, finder: PathFinder) -> list[Reference]:
    target, sources = _copy(name, arguments)
    if not target or not target.fixed or (name == "scp" and ":" in target.text):
        return []
    whole = finder.path(target.text, Access.RECURSIVE, target.source)
    if whole.certainty is not Certainty.CERTAIN or not is_folder(finder.filesystem, whole.path):
        return [whole]
    copies = [finder.namespace.with_slashes(source.value).rpartition("/")[2] for source in sources]
    return [
        whole if copy in ("", ".", "..") else finder.path(f"{target.text}/{copy}", Access.RECURSIVE, target.source)
        for copy in copies
    ]


def _copy(name: str, arguments: Layer) -> tuple[Word | None, Layer]:
    reading = _COPIERS[name].read(arguments)
    operands = reading.operands
    if name not in ("rsync", "scp") and (target := reading.last("t target-directory")):
        return target, operands
    if name == "ln" and len(operands) == 1:
        return fixed_word("."), operands
    return (operands[-1], operands[:-1]) if len(operands) > 1 else (None, ())
