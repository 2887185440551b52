"""A user's project in a folder of its own: write its files, run the command on it, and find its lines."""

import os
from pathlib import Path

import pytest

from kdeps_test.errors import InputError
from kdeps_test.workflow.loading.loader import load
from support.command import kdeps_test, run_report, write
from support.workflows import manifest

MARKER = "# here"


class Project:
    def __init__(self, folder):
        self.root = folder / "project"
        self.scratch = folder / "scratch"
        self.events = []
        self.root.mkdir()
        self.scratch.mkdir()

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

    def load(self, files, purpose="run", edition=None, path=""):
        """Load in this process. `files` is a manifest's text, or files by name. The manifest is optional."""
        files = {"workflow.yaml": files} if isinstance(files, str) else files
        plain = {} if path or any(name.startswith("workflow.") for name in files) else {"workflow.yaml": manifest()}
        write(self.root, plain | files)
        return load(self.root / path, os.environ, purpose, self.scratch, edition, self.events.append)

    def refusal(self, *arguments, **options):
        """The error with which loading fails."""
        with pytest.raises(InputError) as caught:
            self.load(*arguments, **options)
        assert caught.value.help
        return caught.value

    def marked_line(self, name="workflow.yaml", marker=MARKER):
        return line_of(self.root / name, marker)


def line_of(file, text=MARKER):
    """The number of the first line that holds the text. `file` is a path, or a file's content."""
    content = file.read_text() if isinstance(file, Path) else file
    return next(number for number, line in enumerate(content.splitlines(), 1) if text in line)


def line_at(location):
    """The text of the line that a location points to."""
    return Path(location.file).read_text().splitlines()[location.line - 1]
