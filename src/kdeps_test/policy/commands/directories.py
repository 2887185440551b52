"""The working directory, as far as it can be known. None stands for an unknown one."""

from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Layer, Word
from kdeps_test.policy.commands.budget import STEPS_PER_DISK_ACCESS, Budget
from kdeps_test.policy.platforms.filesystem import FileSystem
from kdeps_test.policy.platforms.interface import Directory, Namespace
from kdeps_test.policy.platforms.posix import clean


class Outcome(NamedTuple):
    """Where a statement leaves the shell if it succeeds, and where it leaves it whatever happens."""

    success: Directory | None
    always: Directory | None

    def then(self, following: "Outcome") -> "Outcome":
        """The outcome of this statement joined by `&&` to the following one."""
        return Outcome(following.success, merge(self.always, following.always))

    def merged(self, other: "Outcome") -> "Outcome":
        return Outcome(merge(self.success, other.success), merge(self.always, other.always))


def staying(directory: Directory | None) -> Outcome:
    return Outcome(directory, directory)


def merge(one: Directory | None, other: Directory | None) -> Directory | None:
    return one if one == other else None


def moved(directory: Directory | None, targets: list[Word], namespace: Namespace) -> Directory | None:
    """Where a program goes when it is told to work in each of the targets in turn."""
    for target in targets:
        directory = namespace.enter(target.text, directory) if target.fixed else None
    return directory


def cd_operand(arguments: Layer) -> Word | None:
    for position, word in enumerate(arguments):
        if word.value == "--":
            return next(iter(arguments[position + 1 :]), None)
        if word.value == "-" or not word.value.startswith("-"):
            return word
    return None


def cd_target(
    directory: Directory | None,
    operand: Word,
    search_may_change: bool,
    namespace: Namespace,
    filesystem: FileSystem,
    budget: Budget,
) -> Directory | None:
    """Where Bash's `cd` goes."""
    components = namespace.with_slashes(operand.text).split("/")
    is_searched = search_may_change and not namespace.is_absolute(operand.text) and components[0] not in (".", "..")
    target = None if operand.text == "-" or is_searched else moved(directory, [operand], namespace)
    if target is None or ".." not in components:
        return target
    if target.physical:
        return None
    physical = target.path if _leaves_a_link(target.path, filesystem, budget) else ""
    return target._replace(path=clean(target.path), physical=physical)


def _leaves_a_link(path: str, filesystem: FileSystem, budget: Budget) -> bool:
    current = ""
    for component in path.split("/"):
        budget.spend(STEPS_PER_DISK_ACCESS, len(current))
        if component == "..":
            if current and _may_be_link(current, filesystem):
                return True
            current = current.rpartition("/")[0]
        elif component not in ("", "."):
            current += f"/{component}"
    return False


def _may_be_link(path: str, filesystem: FileSystem) -> bool:
    try:
        return filesystem.kind(path) == "symlink"
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
