"""A bound on the work for one line.

Variables, braces, aliases and globs let a short line stand for gigabytes. Counting steps, and not seconds, makes the
same line pass or fail on every machine.
"""

from kdeps_test.policy.commands.analysis import OverBudget

MAX_STEPS = 3_000_000

# A step takes about a microsecond.
STEPS_PER_PARSED_CHARACTER = 8
STEPS_PER_NODE = 3
STEPS_PER_ARGUMENT = 6
STEPS_PER_STATEMENT = 8
STEPS_PER_DISK_ACCESS = 8
STEPS_PER_REFERENCE = 40  # which includes judging it
STEPS_PER_ACCOUNT_LOOKUP = 250
CHARACTERS_PER_STEP = 16


class Budget:
    def __init__(self, steps: int = MAX_STEPS) -> None:
        self._steps = self._left = steps

    def spend(self, steps: int, characters: int = 0) -> None:
        """Account for some steps, and for some characters that are copied or searched."""
        self._left -= steps + characters // CHARACTERS_PER_STEP
        if self._left < 0:
            raise OverBudget(f"the command expands to more than can be analysed in {self._steps:,} steps")
