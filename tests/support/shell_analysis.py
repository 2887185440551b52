"""The analysis of a command line, as short texts that tests can compare."""

from kdeps_test.policy.bash.analyser import analyse
from kdeps_test.policy.commands.analysis import WILDCARD, Certainty, Kind
from kdeps_test.policy.commands.shell import Host
from kdeps_test.policy.platforms.filesystem import MemoryTree
from kdeps_test.policy.platforms.posix import Posix

_BRACKETS = {Kind.FIXED: "{}", Kind.SINGLE: "<{}>", Kind.GLOB: "({})", Kind.MULTI: "[{}]"}


def project():
    tree = MemoryTree()
    for name in (".env", "a.txt", "B.txt", "src/m.go", "src/.hidden", "odd/é", "odd/e1", "out/x"):
        tree.add(f"/repo/{name}", "file")
    tree.add("/repo/link", "symlink", "/elsewhere/deep")
    tree.add("/elsewhere/deep", "folder")
    return tree


def analysis_of(command, filesystem=None):
    return analyse(command, Host(Posix(), filesystem or project(), "/repo", "/home/dev"))


def show_word(word):
    """`<single>`, `(glob)`, `[multi]`; a fixed word is quoted if it is empty or has a space."""
    return repr(word.text) if " " in word.text or not word.text else _BRACKETS[word.kind].format(word.text)


def commands(command):
    """Commands with `;` between them, and their layers with `>`. The wildcard is `ANY`."""
    return "; ".join(
        " > ".join("ANY" if layer == WILDCARD else " ".join(map(show_word, layer)) for layer in each.layers)
        for each in analysis_of(command).commands
    )


def launched(command):
    """The same without the first layer, followed by `+analysed` or `+opaque` for each piece of inline code."""
    first, separator, others = commands(command).partition("; ")
    code = ["+analysed" if entry.analysed else "+opaque" for entry in analysis_of(command).inline_code]
    return " ".join([first.partition(" > ")[2] + separator + others, *code]).strip()


def show_reference(reference):
    """`.../tail`; `?` if unresolved; `|` before a second reading; `!` after a work tree."""
    path = {Certainty.TAIL: f".../{reference.path}", Certainty.UNRESOLVED: "?"}.get(reference.certainty, reference.path)
    return "|".join([path, *reference.alternatives]) + "!" * reference.repository


def paths(command):
    """Paths below /repo are shown relative to it."""
    return " ".join(show_reference(each).removeprefix("/repo/") for each in analysis_of(command).references)
