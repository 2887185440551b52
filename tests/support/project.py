"""A user's project in a folder of its own: write its files, run the command on it, and find its lines."""

from pathlib import Path

from support.command import kdeps_test, run_report, write

MARKER = "# here"


class Project:
    def __init__(self, folder):
        self.root = folder / "project"
        self.root.mkdir()

    def write(self, files):
        """`files` is a manifest's text, or texts by file name."""
        write(self.root, {"workflow.yaml": files} if isinstance(files, str) else files)
        return self

    def read(self, name):
        return (self.root / name).read_text()

    def command(self, *arguments, **env):
        """Run `kdeps-test` with these arguments. Keyword arguments are environment variables."""
        return kdeps_test(self.root, *arguments, **env)

    def run(self, *arguments, **env):
        """Run `kdeps-test run`, and give the finished process and the JSON report."""
        return run_report(self.root, *arguments, **env)

    def marked_line(self, name="workflow.yaml", marker=MARKER):
        return line_of(self.root / name, marker)


def line_of(file, text=MARKER):
    """The number of the first line that holds the text. `file` is a path, or a file's content."""
    content = file.read_text() if isinstance(file, Path) else file
    return next(number for number, line in enumerate(content.splitlines(), 1) if text in line)


def line_at(location):
    """The text of the line that a location points to."""
    return Path(location.file).read_text().splitlines()[location.line - 1]
