"""Walk all that a folder holds, breadth first and through links."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from kdeps_test.policy.engine.paths import LinkResolver
from kdeps_test.policy.engine.protections import protection
from kdeps_test.policy.model import Verdict
from kdeps_test.policy.platforms.filesystem import EntryKind, is_folder
from kdeps_test.system.deadline import check_deadline

MAX_SCANNED_ENTRIES = 50_000
INCOMPLETE = "files.containing"


class Scan(NamedTuple):
    """What a folder holds. Each entry is its forms: the path that reached it, its real place, and a link's target.

    `obstacle` is the denial that ended the walk early under any policy, after the last of the entries.
    """

    entries: list[tuple[str, ...]]
    obstacle: Verdict | None


class _Obstacle(Exception):
    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


def scan(resolver: LinkResolver, root: str, every_route: bool) -> Scan:
    """List all that a folder holds.

    Without `every_route`, a link to a folder that was already met is passed over, and so a cycle does no harm.
    """
    entries: list[tuple[str, ...]] = []
    try:
        for entry in _Walk(resolver, root, every_route):
            entries.append(entry)
    except _Obstacle as obstacle:
        return Scan(entries, obstacle.verdict)
    return Scan(entries, None)


class _Walk:
    def __init__(self, resolver: LinkResolver, root: str, every_route: bool) -> None:
        self.filesystem = resolver.filesystem
        self.display = resolver.platform.display
        self.resolver = resolver
        self.root = root
        self.every_route = every_route
        real = resolver.forms(root).resolved
        self.seen = {real}
        # A folder as it was reached, and the real folders that led to it, itself last.
        self.queue: deque[tuple[str, tuple[str, ...]]] = deque([(root, (real,))])

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        count = 0
        while self.queue:
            folder, trail = self.queue.popleft()
            for name, kind in self.read(folder, trail[-1]):
                check_deadline()
                count += 1
                if count > MAX_SCANNED_ENTRIES:
                    raise self.incomplete(f"it holds over the limit of {MAX_SCANNED_ENTRIES:,} entries")
                yield self.visit(f"{folder}/{name}", f"{trail[-1]}/{name}", kind, trail)

    def read(self, folder: str, real: str) -> list[tuple[str, EntryKind]]:
        try:
            names = self.filesystem.entries(real, MAX_SCANNED_ENTRIES + 1)
        except OSError as error:
            raise self.incomplete(f"{self.display(folder)} cannot be read ({error.strerror})") from None
        if len(names) > MAX_SCANNED_ENTRIES:
            raise self.incomplete(f"{self.display(folder)} holds over the limit of {MAX_SCANNED_ENTRIES:,} entries")
        return names

    def visit(self, reached: str, real: str, kind: EntryKind, trail: tuple[str, ...]) -> tuple[str, ...]:
        if kind == "symlink":
            return self.follow(reached, real, trail)
        forms = (real,) if reached == real else (reached, real)
        self.protect(reached, forms, ())
        if kind == "folder":
            self.enter(reached, real, trail)
        return forms

    def follow(self, reached: str, real: str, trail: tuple[str, ...]) -> tuple[str, ...]:
        link = self.resolver.forms(real)
        if link.error:
            raise self.incomplete(f"the link {self.display(reached)} cannot be resolved ({link.error})")
        forms = tuple(dict.fromkeys((reached, real, link.resolved)))
        self.protect(reached, (*link.midway, *forms), forms)
        if is_folder(self.filesystem, link.resolved) and (self.every_route or link.resolved not in self.seen):
            if link.resolved in trail:
                raise self.incomplete(f"the link {self.display(reached)} leads back to {self.display(link.resolved)}")
            self.enter(reached, link.resolved, trail)
        return forms

    def enter(self, reached: str, real: str, trail: tuple[str, ...]) -> None:
        self.seen.add(real)
        self.queue.append((reached, (*trail, real)))

    def protect(self, entry: str, paths: tuple[str, ...], descended: tuple[str, ...]) -> None:
        if denial := protection(entry, paths, descended):
            raise _Obstacle(denial._replace(reason=f"in the folder {self.root}, {denial.reason}"))

    def incomplete(self, why: str) -> _Obstacle:
        reason = f"the folder {self.display(self.root)} cannot be checked in full, which {INCOMPLETE} requires: {why}"
        return _Obstacle(Verdict("deny", INCOMPLETE, reason, "built-in"))
