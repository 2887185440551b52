"""The entry point of shell analysis."""

from kdeps_test.policy.bash.line import Findings, Line
from kdeps_test.policy.bash.script import Script, learn
from kdeps_test.policy.commands.analysis import Analysis, OverBudget, TooLarge
from kdeps_test.policy.commands.directories import Directory
from kdeps_test.policy.filesystem import FileSystem

MAX_COMMAND_BYTES = 65_536


def analyse(command: str, cwd: str, home: str, filesystem: FileSystem) -> Analysis:
    """Find what a command line would run and touch in a fresh shell. Raises `Refusal`."""
    if len(command.encode(errors="replace")) > MAX_COMMAND_BYTES:
        raise TooLarge(f"the command is longer than {MAX_COMMAND_BYTES:,} bytes")
    try:
        return _until_settled(command, Directory(cwd), Line(home, filesystem))
    except RecursionError:
        raise OverBudget("the command is nested too deeply") from None


def _until_settled(command: str, directory: Directory, line: Line) -> Analysis:
    """A doubt or an alias holds for the text before it too, so a pass that learns of one is done again."""
    while True:
        statements, knowledge, findings = line.parse(command), line.knowledge, Findings()
        survey = learn(statements, line)
        if line.knowledge == knowledge:
            Script(survey, line, findings).analyse(statements, directory)
        if line.knowledge == knowledge:
            return findings.analysis()
