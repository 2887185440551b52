"""For the tests of loading and of traps: write a small workflow, and load it in this process."""

import os
import textwrap
from pathlib import Path

import pytest

from kdeps_test.errors import InputError
from kdeps_test.workflow.loading.loader import load
from support.command import environment, write

HEAD = """\
apiVersion: kdeps.io/v1
kind: Workflow
metadata: {name: shop, targetActionId: out}
settings:
  apiServer:
    routes: [{path: /t, methods: [GET, POST]}]
"""
OUT = "- {actionId: out, name: Out, apiResponse: {response: {ok: true}}}"
COMPONENT = "apiVersion: kdeps.io/v1\nkind: Component\n"


def manifest(resources=OUT, tests="", settings=""):
    parts = [textwrap.dedent(part).strip("\n") for part in (settings, resources, tests)]
    settings, resources, tests = (textwrap.indent(part + "\n", "  ") if part else "" for part in parts)
    return HEAD + settings + (resources and "resources:\n" + resources) + (tests and "tests:\n" + tests)


def line_at(location):
    return Path(location.file).read_text().splitlines()[location.line - 1]


class Project:
    def __init__(self, folder):
        self.root = folder / "project"
        self.scratch = folder / "scratch"
        self.events = []
        self.root.mkdir()
        self.scratch.mkdir()

    def load(self, files, purpose="run", edition=None, path=""):
        """`files` is a manifest's text, or files by name, which get a plain manifest unless they have one."""
        files = {"workflow.yaml": files} if isinstance(files, str) else files
        plain = {} if path or any(name.startswith("workflow.") for name in files) else {"workflow.yaml": manifest()}
        write(self.root, plain | files)
        return load(self.root / path, os.environ, purpose, self.scratch, edition, self.events.append)

    def refusal(self, *arguments, **options):
        with pytest.raises(InputError) as caught:
            self.load(*arguments, **options)
        assert caught.value.help
        return caught.value


def isolated_project(folder):
    """For a fixture to yield from. The test may change the environment, which is put back afterwards."""
    project, outer = Project(folder), dict(os.environ)
    inner = environment(project.root)
    os.environ.clear()
    os.environ.update(inner)
    yield project
    os.environ.clear()
    os.environ.update(outer)
