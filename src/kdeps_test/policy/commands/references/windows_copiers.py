"""The places that `robocopy` and `xcopy` write to."""

from collections.abc import Callable

from kdeps_test.policy.commands.analysis import Access, Certainty, Layer, Reference, Word, fixed_word
from kdeps_test.policy.commands.references.finder import PathFinder
from kdeps_test.policy.platforms.filesystem import exists, is_folder


def _robocopy(arguments: Layer, finder: PathFinder) -> list[Reference]:
    """`robocopy SOURCE DESTINATION FILE...`. All that `/MOVE` and a wildcard change is named by a word already."""
    operands = _operands(arguments)
    if len(operands) < 2 or not operands[1].fixed:
        return []
    destination, files = operands[1], operands[2:]
    return [_inside(destination, file.text, finder) for file in files if _is_plain_name(file)]


def _xcopy(arguments: Layer, finder: PathFinder) -> list[Reference]:
    """`xcopy SOURCE DESTINATION`, whose destination is the working directory by default."""
    operands = _operands(arguments)
    if not operands:
        return []
    source = operands[0]
    destination = operands[1] if len(operands) > 1 else fixed_word(".")
    if not destination.fixed:
        return []
    whole = finder.path(destination.text, Access.RECURSIVE, destination.source)
    if source.fixed and _is_file(source, finder) and _is_folder(whole, finder):
        name = finder.namespace.with_slashes(source.text).rpartition("/")[2]
        return [_inside(destination, name, finder)]
    return [whole]


def _operands(arguments: Layer) -> list[Word]:
    return [word for word in arguments if not _is_switch(word.value)]


def _is_switch(text: str) -> bool:
    return text.startswith("/") and "/" not in text[1:] and "\\" not in text


def _is_plain_name(word: Word) -> bool:
    return word.value not in ("", ".", "..") and set(word.text).isdisjoint("*?/\\")


def _inside(folder: Word, name: str, finder: PathFinder) -> Reference:
    return finder.path(f"{folder.text}/{name}", Access.RECURSIVE, folder.source)


def _is_file(word: Word, finder: PathFinder) -> bool:
    reference = finder.path(word.text, Access.RECURSIVE, word.source)
    is_there = reference.certainty is Certainty.CERTAIN and exists(finder.filesystem, reference.path)
    return is_there and not _is_folder(reference, finder)


def _is_folder(reference: Reference, finder: PathFinder) -> bool:
    return reference.certainty is Certainty.CERTAIN and is_folder(finder.filesystem, reference.path)


WINDOWS_COPIERS: dict[str, Callable[[Layer, PathFinder], list[Reference]]] = {"robocopy": _robocopy, "xcopy": _xcopy}
