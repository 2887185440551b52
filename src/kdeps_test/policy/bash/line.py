"""What all the scripts of one command line share."""

from kdeps_test.policy.bash.expansion import Expander
from kdeps_test.policy.bash.shell_state import DOTGLOB, GLOBSTAR, HOME, NOCASEGLOB
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.bash.syntax.parser import parse
from kdeps_test.policy.commands.analysis import Layer, Unparseable
from kdeps_test.policy.commands.budget import STEPS_PER_PARSED_CHARACTER, Budget
from kdeps_test.policy.commands.collector import Collector
from kdeps_test.policy.commands.references.finder import PathFinder
from kdeps_test.policy.commands.references.globs import BashGlobs
from kdeps_test.policy.commands.shell import Host
from kdeps_test.policy.platforms.interface import Directory


class Line:
    """The inputs of the analysis, and the shell state and aliases found so far. Neither of those ever shrinks."""

    def __init__(self, host: Host, budget: Budget, collector: Collector) -> None:
        self.home = host.home
        self.filesystem = host.filesystem
        self.namespace = host.platform.namespace("bash")
        self.budget = budget
        self.collector = collector
        self.shell_state: frozenset[str] = frozenset()  # the settings that the line may change
        self.aliases: dict[str, dict[str, None]] = {}  # the bodies of each name, in order

    def revision(self) -> int:
        """A number that grows whenever the shell state or the aliases do."""
        return len(self.shell_state) + sum(map(len, self.aliases.values()))

    @property
    def home_directory(self) -> Directory | None:
        return None if HOME in self.shell_state else Directory(self.home)

    def parse(self, text: str) -> tree.Statements:
        self.budget.spend(STEPS_PER_PARSED_CHARACTER * len(text))
        return parse(text)

    def expander(self) -> Expander:
        return Expander(self.home, HOME in self.shell_state, self.filesystem, self.budget)

    def finder(self, directory: Directory | None) -> PathFinder:
        globs = BashGlobs(
            dotglob=DOTGLOB in self.shell_state,
            globstar=GLOBSTAR in self.shell_state,
            nocaseglob=NOCASEGLOB in self.shell_state,
        )
        return PathFinder(directory, globs, self.filesystem, self.budget, self.namespace)

    def split(self, text: str) -> Layer | None:
        """Read a text as the words of one simple command; None if it is anything else."""
        try:
            call = tree.sole_call(self.parse(text))
        except Unparseable:
            return None
        return self.expander().expand_all(call.words) if call else None
