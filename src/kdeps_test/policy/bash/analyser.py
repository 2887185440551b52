"""The entry points of Bash analysis."""

from kdeps_test.policy.bash.line import Line
from kdeps_test.policy.bash.script import Script, index_script, nested_script
from kdeps_test.policy.bash.secret_texts import secret_texts
from kdeps_test.policy.commands.analysis import Analysis
from kdeps_test.policy.commands.budget import Budget
from kdeps_test.policy.commands.collector import Collector, check_size, refusing_deep_nesting
from kdeps_test.policy.commands.programs.invocation import NestedScript
from kdeps_test.policy.commands.shell import Host
from kdeps_test.policy.platforms.interface import Directory


class Bash:
    """Bash, which on Windows is Git Bash."""

    def analyse(self, command: str, host: Host) -> Analysis:
        return analyse(command, host)

    def secret_texts(self, command: str) -> tuple[str, str]:
        return secret_texts(command)


def analyse(command: str, host: Host) -> Analysis:
    """Find what a command line would run and touch in a fresh shell. Raises `Refusal`."""
    check_size(command)
    line = Line(host, Budget(), Collector())

    def one_pass() -> None:
        statements = line.parse(command)
        revision = line.revision()
        index = index_script(statements, line)
        if line.revision() == revision:
            Script(index, line).analyse(statements, Directory(host.cwd))

    with refusing_deep_nesting():
        line.collector.repeat_until_settled(one_pass, line.revision)
    return line.collector.analysis()


def analyse_nested(script: NestedScript, directory: Directory | None, line: Line, depth: int) -> None:
    """Add to the line's collector what is found in Bash text that another shell, at this depth, hands to a program."""
    ancestry = ("",) * depth
    line.collector.repeat_until_settled(lambda: nested_script(script, directory, line, ancestry), line.revision)
