"""Programs that change files, and where they do so without a word that names the place."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kdeps_test.policy.filesystem import is_folder
from kdeps_test.policy.shell.findings import Access, Certainty, Layer, Reference, Word, fixed_word
from kdeps_test.policy.shell.options import Grammar, abbreviates, is_cluster, values
from kdeps_test.policy.shell.programs.invocation import by_name
from kdeps_test.policy.shell.references.resolver import Resolver
from kdeps_test.policy.shell.references.searches import split_program


class Modification(NamedTuple):
    """What a program changes: the paths in its words, its working directory, or its whole git work tree."""

    words: bool = False
    here: bool = False
    work_tree: bool = False


def _has_letter(texts: list[str], letter: str) -> bool:
    return any(is_cluster(text) and letter in text for text in texts)


def _has_long(texts: list[str], long: str) -> bool:
    return any(abbreviates(text, long) for text in texts)


def _writes_here(texts: list[str], short: str, long: str = "") -> Modification:
    """For a program that writes into its working directory unless it is given another."""
    elsewhere = any(text.startswith(short) or (long and text.partition("=")[0] == long) for text in texts)
    return Modification(words=True, here=not elsewhere)


def _tar(texts: list[str]) -> Modification:
    old_style = any("x" in text and not text.startswith("-") for text in texts[:1])
    extracts = old_style or _has_letter(texts, "x") or _has_long(texts, "extract get")
    return _writes_here(texts, "-C", "--directory") if extracts else Modification()


def _git_apply(texts: list[str]) -> Modification:
    only_reports = not {"--check", "--stat", "--numstat", "--summary"}.isdisjoint(texts)
    return Modification(work_tree=not only_reports or _has_long(texts, "apply"))


_Rule = Callable[[list[str]], Modification]
_PROGRAMS: dict[str, _Rule] = {
    "rm rmdir unlink shred srm trash trash-put mv chmod chown chgrp chattr setfacl": lambda _: Modification(words=True),
    "sed gsed perl ruby": lambda texts: Modification(words=_has_letter(texts, "i") or _has_long(texts, "in-place")),
    "find": lambda texts: Modification(words="-delete" in texts),
    "tar bsdtar gtar": _tar,
    "unzip": lambda texts: _writes_here(texts, "-d"),
    "patch": lambda texts: _writes_here(texts, "-d", "--directory"),
}
_GIT_SUBCOMMANDS: dict[str, _Rule] = {
    "checkout restore rm mv": lambda _: Modification(words=True),
    "clean am": lambda _: Modification(work_tree=True),
    "reset": lambda texts: Modification(work_tree=_has_long(texts, "hard merge keep")),
    "stash": lambda texts: Modification(work_tree=texts[:1] not in (["list"], ["show"])),
    "apply": _git_apply,
}
_RULES = by_name(_PROGRAMS) | {f"git {name}": rule for name, rule in by_name(_GIT_SUBCOMMANDS).items()}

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


def modification_by(layer: Layer) -> Modification:
    name, arguments = split_program(layer)
    return _RULES[name](values(arguments)) if name in _RULES else Modification()


def work_trees(written: Layer) -> Iterator[str]:
    """The directories whose work tree a git command may change."""
    yield "."
    for position, text in enumerate(values(written)):
        option, equals, value = text.partition("=")
        if text in ("-C", "--work-tree", "--git-dir"):
            yield from (word.text for word in written[position + 1 : position + 2] if word.fixed)
        elif equals and option in ("--work-tree", "--git-dir"):
            yield value


def destinations(layer: Layer, resolver: Resolver) -> list[Reference]:
    """What a copying program writes."""
    name, arguments = split_program(layer)
    target, sources = _copy(name, arguments) if name in _COPIERS else (None, ())
    if not target or not target.fixed or (name == "scp" and ":" in target.text):
        return []
    whole = resolver.path(target.text, Access.RECURSIVE, target.source)
    if whole.certainty is not Certainty.CERTAIN or not is_folder(resolver.filesystem, whole.path):
        return [whole]
    copies = [source.value.rpartition("/")[2] for source in sources]
    return [
        whole if copy in ("", ".", "..") else resolver.path(f"{target.text}/{copy}", Access.RECURSIVE, target.source)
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
