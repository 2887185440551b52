"""All the references of one simple command."""

from kdeps_test.policy.commands.analysis import Access, Layer, Reference
from kdeps_test.policy.commands.options import names, values
from kdeps_test.policy.commands.programs.catalogue import find_handler
from kdeps_test.policy.commands.programs.invocation import Effects
from kdeps_test.policy.commands.references.finder import PathFinder
from kdeps_test.policy.commands.references.globs import BashGlobs
from kdeps_test.policy.commands.references.modification import changed_places
from kdeps_test.policy.commands.references.searches import exempt_positions, reads_working_directory
from kdeps_test.policy.platforms.folding import fold

_ACCESS = {
    Access.MENTION: """echo printf true false : sleep kill exit return shift unset seq expr
    basename dirname test [ pwd which type wait""",
    Access.LIST: """cd pushd popd ls dir mkdir rmdir stat du df realpath readlink find
    basename dirname test [ echo printf which type""",
}
_FIND_WRITES = "-delete -fprint -fprint0 -fprintf -fls"


def command_references(
    written: Layer, effects: Effects, source: str, shell: PathFinder, final: PathFinder
) -> list[Reference]:
    """Find the paths that a command may touch.

    `shell` looks from the shell's directory, and `final` from the one that the command's programs move to.
    """
    layers = effects.layers
    named = [layer for layer in layers if layer[0].fixed]
    access = _access(named)
    exempt = exempt_positions(layers[0]) if len(layers) == 1 else set()
    found = _of_words(written, access, shell, exempt)
    if effects.moves:
        for layer in layers[effects.moved_from :]:
            found += _of_words(layer, access, final, set())
    if access is not Access.MENTION:
        found += [
            shell.unresolved(word, access) for layer in layers[1:] for word in layer if word.spread and word.text == "*"
        ]
    if named:
        found += _implied(named[-1], access, source, final)
    for word in effects.embedded:
        found += final._replace(globs=BashGlobs()).word(word, Access.RECURSIVE)
    return [*found, *changed_places(named, written, source, final)]


def _access(named: list[Layer]) -> Access:
    """How the command uses its paths, judging by its last program and by any other that is not a known wrapper."""
    if not named:
        return Access.RECURSIVE
    effective = named[-1]
    if effective[0].text == "find" and not names(_FIND_WRITES).isdisjoint(values(effective)):
        return Access.RECURSIVE
    programs = {effective[0].text, *(layer[0].text for layer in named[:-1] if not find_handler(fold(layer[0].text)))}
    return next((access for access, members in _ACCESS.items() if programs <= names(members)), Access.RECURSIVE)


def _of_words(words: Layer, access: Access, finder: PathFinder, exempt: set[int]) -> list[Reference]:
    program_is_a_path = "/" in finder.namespace.with_slashes(words[0].value)
    found = finder.word(words[0], access) if program_is_a_path else []
    for position, word in enumerate(words[1:], 1):
        if not (position in exempt and word.fixed):
            found += finder.word(word, access)
    return found


def _implied(effective: Layer, access: Access, source: str, finder: PathFinder) -> list[Reference]:
    found = [finder.path(".", access, source)] if reads_working_directory(effective) else []
    if fold(effective[0].text) == "git":
        for word in effective[1:]:
            path = word.value.partition(":")[2]
            if path and "://" not in word.value:
                found.append(finder.path(path, access, word.source))
    return found
