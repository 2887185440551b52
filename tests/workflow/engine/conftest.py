"""A real project, loaded by the real loader, with an engine to send requests to."""

import itertools
import os
from contextlib import ExitStack
from unittest import mock

import pytest
from support.command import environment, write
from support.workflows import manifest

from kdeps_test.workflow.engine.core import Engine
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.start_up import load_workflow

_ANY_PATH = "routes: [{path: /*, methods: [GET, POST]}]"


class RunningWorkflow:
    def __init__(self, workflow, runtime, engine, events):
        self.events = events
        self.runtime = runtime
        self.workflow = workflow
        self.engine = engine

    def send(self, body=(), *, query=(), headers=(), method="POST", path="/", trace=None, **others):
        request = Request(method, path, dict(headers), dict(query), None if body is None else dict(body), **others)
        return self.engine.handle(request, trace)

    def answer(self, *arguments, **keywords):
        outcome = self.send(*arguments, **keywords)
        assert outcome.failure is None
        return outcome.output


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Each call is a fresh process on the same folder and home."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    numbers = itertools.count()

    def start(resources, files=None, *, edition="v2.15", settings="", kdeps_home=None):
        text = manifest(resources, settings=settings, server=_ANY_PATH, name="probe")
        write(root, {"workflow.yaml": text, **(files or {})})
        scratch = tmp_path / f"scratch-{next(numbers)}"
        scratch.mkdir()
        events = []
        around = Surroundings(dict(os.environ), root)
        runtime = stack.enter_context(Runtime(around, scratch, scratch, events.append))
        workflow = load_workflow(root / "workflow.yaml", "run", edition, runtime)
        return RunningWorkflow(workflow, runtime, Engine(workflow, runtime, kdeps_home), events)

    with mock.patch.dict(os.environ, environment(root), clear=True), ExitStack() as stack:
        yield start


@pytest.fixture
def evaluate(project):
    """The value of one block as the target's response, or the failure's message."""

    def run(block, body=(), files=None, edition="v2.15", **request):
        header = "- actionId: out\n  name: Out\n  validations: {routes: [/*]}\n"
        resource = f"{header}  apiResponse:\n    response: |-\n      {{{{ {block} }}}}\n"
        outcome = project(resource, files, edition=edition).send(body, **request)
        return outcome.failure.message if outcome.failure else outcome.output

    return run
