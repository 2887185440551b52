"""A workflow's environment, folder and clock are its own."""

import os
import time

import pytest
from support.chats import case, suite, verdicts
from support.command import write
from support.workflows import manifest

from kdeps_test.workflow.engine.core import Engine
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.host.clock import Clock
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.start_up import load_workflow

PROFILE = "agents: {alpha: {llm: {backend: openai}}}"
TELLS_ITS_SURROUNDINGS = """
    - {actionId: child, name: Child, exec: {command: 'echo "$WHO $KDEPS_DEFAULT_BACKEND $(cat note)"'}}
    - actionId: out
      name: Out
      requires: [child]
      apiResponse:
        response: ["{{ output('child').stdout }}", "{{ env('WHO') }}", "{{ now().Year() }}"]
"""


def test_two_workflows_live_in_one_process(tmp_path):
    write(tmp_path, {".kdeps/config.yaml": PROFILE})
    before = dict(os.environ), os.getcwd()
    running = {}
    for name in ("alpha", "beta"):
        text = manifest(TELLS_ITS_SURROUNDINGS, settings=f"agentSettings: {{env: {{WHO: {name}}}}}", name=name)
        folder = write(tmp_path / name, {"workflow.yaml": text, "note": f"of-{name}"})
        around = Surroundings({"HOME": str(tmp_path), "PATH": os.environ["PATH"]}, folder)
        runtime = Runtime(around, folder, tmp_path, lambda event: None)
        running[name] = runtime, Engine(load_workflow(folder, "run", "v2.15", runtime), runtime)
    running["beta"][0].clock.skip(3650 * 86_400)
    alpha, beta = (engine.handle(Request("GET", "/t/a", {}, {}, None)).output for _, engine in running.values())
    assert (alpha[0].split(), alpha[1]) == (["alpha", "openai", "of-alpha"], "alpha")
    assert (beta[0].split(), beta[1]) == (["beta", "of-beta"], "beta")
    assert beta[2] - alpha[2] in (9, 10)
    assert (dict(os.environ), os.getcwd()) == before


def test_init_keeps_one_workflows_profile_from_the_next(project, tmp_path):
    resource = """
        - actionId: out
          name: Out
          validations: {check: ["env('KDEPS_DEFAULT_BACKEND') == ''"], error: {code: 418, message: leaked}}
          apiResponse: {response: {ok: true}}
    """
    server = "routes: [{path: /a, methods: [GET]}]"
    project.write({f"{name}/workflow.yaml": manifest(resource, server=server, name=name) for name in ("alpha", "beta")})
    config = write(tmp_path, {"config.yaml": PROFILE}) / "config.yaml"
    project.command("init", KDEPS_CONFIG_PATH=str(config))
    assert "status: 200" in project.read("beta/workflow.yaml")
    assert project.run("beta", KDEPS_CONFIG_PATH=str(config))[0].returncode == 0


def test_only_a_wait_after_a_stand_in_is_skipped(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    clock = Clock(print)
    clock.faces_stand_in = True
    clock.wait(7200)
    clock.wait(5)
    assert slept == [5]
    assert clock.now() - time.time_ns() > 3600 * 10**9


@pytest.mark.parametrize(
    ("fields", "response"),
    [
        ({"timeout": "9h"}, {"delay": "2h"}),
        ({"retry": {"maxAttempts": 2, "backoff": "2h"}}, {"status": 503}),
    ],
)
def test_waiting_for_a_stub_takes_no_time_but_counts_against_the_timeout(project, fields, response):
    ask = {"httpClient": {"method": "GET", "url": "http://shop.test/", **fields}}
    cases = [case("patient") | {"timeout": "3h"}, case("hasty") | {"timeout": "1h"}]
    _, report = project.write(suite(ask, cases, stubs=[{"request": {"url": "*"}, "response": response}])).run()
    assert verdicts(report) == {"patient": ("passed", ""), "hasty": ("failed", "timed out after 1h0m0s")}
