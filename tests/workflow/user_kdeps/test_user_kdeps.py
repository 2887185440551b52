"""`engine: kdeps` and `engine: both`. Set REAL_KDEPS to the path of a kdeps v2.15 to run these against it."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import yaml
from support.command import COMMAND, cases_of, environment, findings_of
from support.project import line_of
from support.servers import refusing_address, stub_server
from support.workflows import settings_file

from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.user_kdeps.home import PrivateHome

HERE = Path(__file__).parent
PROBE = (HERE / "probe.yaml").read_text()
STOCK_CALL = next(line.strip() for line in PROBE.splitlines() if "stock.test" in line)
UNSET_CALL = """httpClient: {method: GET, url: "{{ env('STOCK_URL') }}/items"}"""
COMPONENT = f"""apiVersion: kdeps.io/v1
kind: Component
metadata: {{name: inner, version: "1.0.0"}}
resources:
  - {{actionId: call, name: Call, {UNSET_CALL}}}
"""
MODEL_STUB = {"reply": {"colour": "teal"}}
MODEL_REPLY = {"choices": [{"message": {"role": "assistant", "content": '{"colour":"teal"}'}}]}


@pytest.fixture
def kdeps(tmp_path):
    """A program named kdeps, alone in its folder."""
    real = os.environ.get("REAL_KDEPS")
    command = [real] if real else [sys.executable, "-I", str(HERE / "stand_in.py")]
    program = tmp_path / "programs" / "kdeps"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    program.chmod(0o755)
    return program


@pytest.fixture
def run(project, kdeps):
    def run_on(engine, *arguments, **env):
        return project.run("--engine", engine, "--kdeps-path", kdeps, *arguments, **env)

    return run_on


def case(name, status=200, contains=None, **more):
    expected = {"status": status} | ({"body": {"contains": contains}} if contains else {})
    return {"name": name, "request": {"path": f"/t/{name}"}, "assert": expected, **more}


def probe(*cases, text=PROBE, **entry):
    listed = "".join(f"  - {json.dumps(each)}\n" for each in cases)
    return {"workflow.yaml": f"{text}tests:\n{listed}", "kdeps-test.yaml": settings_file(entry)}


def by_name(report):
    return {each["name"]: each for each in cases_of(report)}


def has_ended(project):
    """Whether the slow command and the kdeps that started it are both gone."""
    started = map(int, project.read("started").split())
    return all(not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE for pid in started)


def test_events_give_causes_notes_coverage_and_the_graph(project, run):
    lost = {"name": "lost", "request": {"path": "/other"}, "assert": {"status": 200}}
    project.write(probe(case("plain"), case("broken"), case("guarded"), case("host", 201), lost))
    done, report = run("kdeps", "-v")
    cases, (suite,) = by_name(report), report["suites"]
    assert 'event: resource "out" ran' in done.stdout
    assert [each["status"] for each in cases.values()] == ["passed", "failed", "failed", "failed", "failed"]
    assert f'workflow.yaml:{line_of(PROBE, "exit 3")}: resource "broken" failed: command failed: exit' in done.stdout
    assert f'workflow.yaml:{line_of(PROBE, "1 > 2")}: resource "guarded" refused the request: too small' in done.stdout
    assert "no route of the apiServer takes GET /other" in done.stdout
    assert 'resource "out" ran' in [note["message"] for note in cases["host"]["notes"]]
    states = {node["id"]: node["state"] for node in suite["graph"]}
    assert (states["broken"], states["out"], states["stock"]) == ("failed", "ran", "never-ran")
    reached = {target["name"] for target in suite["coverage"]["targets"] if target["reached"]}
    assert reached == {"/t/*", "GET /t/*", "broken", "guarded", "out"}
    assert suite["engine"] == "kdeps"
    assert f"your kdeps {suite['kdepsVersion']}" in done.stdout


def test_the_cases_go_to_the_port_that_kdeps_took(project, run):
    with stub_server(lambda request: {}) as squatter:
        project.write(probe(case("plain"), text=PROBE.replace("21900", squatter.address.rpartition(":")[2])))
        done, _ = run("kdeps")
    assert (done.returncode, squatter.seen) == (0, [])


def test_a_failed_start_shows_the_words_of_kdeps(project, run):
    project.write(probe(case("plain"), text=PROBE.replace("targetActionId: out", "targetActionId: nowhere")))
    (failure,) = cases_of(run("kdeps")[1])
    words = "workflow validation failed: [0] target action 'nowhere' not found in resources"
    assert failure["message"] == f"kdeps exited with status 1 before it served: {words}"


def test_a_workflow_that_our_loader_refuses_is_tested_all_the_same(project, run):
    project.write(probe(case("plain"), case("broken")))
    _, report = run("kdeps", "--edition", "v2")  # which has no `exec:`
    plain, broken = cases_of(report)
    assert (plain["status"], broken["status"]) == ("passed", "failed")
    assert broken["cause"]["line"] == line_of(PROBE, "actionId: broken")
    assert "outline-only" in [finding["code"] for finding in findings_of(report)]
    plain, _ = cases_of(run("both", "--edition", "v2")[1])
    assert (plain["status"], "the built-in engine cannot" in plain["message"]) == ("error", True)


def test_an_outline_does_not_excuse_a_misspelt_assertion(project, run):
    project.write(probe(case("plain") | {"assert": {"staus": 500}}))
    (failure,) = cases_of(run("kdeps", "--edition", "v2")[1])
    assert "unknown key `assert.staus`" in failure["message"]


def test_stubs_answer_and_nothing_is_green_by_accident(project, run):
    unasserted = {"name": "broken", "request": {"path": "/t/broken"}}
    stubs = {
        "ask": {"stubs": [MODEL_STUB | {"expect": {"prompt": "Name a colour"}}]},
        "pinned": {"stubs": [{"request": {"url": "https://pinned.test/"}}]},
        "plain": {"stubs": [{"resource": "out", "output": 1}]},
    }
    project.write(
        probe(case("ask", contains="teal"), case("stock"), unasserted, case("pinned"), case("plain"), cases=stubs)
    )
    with refusing_address() as dead_proxy:
        done, report = run("kdeps", HTTP_PROXY=f"http://{dead_proxy}")
    cases = by_name(report)
    assert [each["status"] for each in cases.values()] == ["passed", "error", "error", "error", "error"], done.stdout
    assert "cannot reach stock.test:80: proxyconnect" in cases["stock"]["message"]
    assert cases["stock"]["cause"]["line"] == line_of(PROBE, "stock.test")
    assert "`tls:` section" in cases["pinned"]["message"]
    assert 'cannot stand in for the resource "out"' in cases["plain"]["message"]


def test_a_database_that_is_down_is_an_error_though_kdeps_answers(project, run):
    project.write(probe(case("query")))
    with refusing_address() as address:
        _, report = run("kdeps", KDEPS_SQL_CONNECTIONS_SHOP_CONNECTION=f"postgres://kim@{address}/shop")
    (query,) = cases_of(report)
    assert (query["status"], query["message"]) == (
        "error",
        'cannot reach the database "shop": nothing listens at its address',
    )


@pytest.mark.parametrize(("recorder", "player"), [("kdeps", "builtin"), ("builtin", "kdeps")])
def test_one_recordings_file_serves_both_engines(project, run, recorder, player):
    project.write(probe(case("ask", contains="teal")))
    with stub_server(lambda request: MODEL_REPLY) as model:
        done, _ = run(recorder, "--recordings", "record", KDEPS_LLM_BASE_URL=model.url)
    assert (done.returncode, [request.path for request in model.seen]) == (0, ["/v1/chat/completions"]), done.stdout
    project.write(probe(case("ask", contains="teal"), case("stock"), case("pinned")))
    _, report = run(player)
    ask, stock, pinned = cases_of(report)
    assert report["suites"][0]["upstreams"] == ["replayed", "direct-calls-unchecked"]
    assert ask["status"] == "passed"
    assert "there is no recording of GET http://stock.test/items" in stock["message"]
    assert ("`tls:` section" if player == "kdeps" else "there is no recording") in pinned["message"]


@pytest.mark.parametrize("action", [f"{UNSET_CALL}\n    onError: {{action: continue}}", "component: {name: inner}"])
def test_a_url_without_its_variable_is_an_error_where_no_event_shows_the_call(project, run, action):
    text = PROBE.replace(STOCK_CALL, f"{action}  # needs env('STOCK_URL')")
    project.write(probe(case("stock"), text=text) | {"components/inner/component.yaml": COMPONENT})
    (stock,) = cases_of(run("kdeps")[1])
    assert (stock["status"], "kdeps sent nothing" in stock["message"]) == ("error", True)
    assert os.listdir(project.root / "components/inner") == ["component.yaml"]


@pytest.mark.parametrize(
    "action",
    [
        """scraper: {url: "{{ env('SHOP_URL') }}/a"}\n    onError: {action: continue}""",
        "exec: {args: [--noproxy, '*', $SHOP_URL], command: curl}",
        "exec: {command: curl $SHOP_URL, env: {no_proxy: 127.0.0.1}}",
    ],
)
def test_a_replay_refuses_beforehand_what_kdeps_would_send_directly(project, run, action):
    project.write(probe(case("stock"), text=PROBE.replace(STOCK_CALL, action)))
    with stub_server(lambda request: {}) as shop:
        (stock,) = cases_of(run("kdeps", "--recordings", "replay", SHOP_URL=shop.url)[1])
    assert (stock["status"], shop.seen) == ("error", [])
    assert "directly" in stock["message"] or "do not go through the proxy" in stock["message"]


def test_cases_share_memory_and_each_scenario_starts_without(project, run):
    def counts(number):
        return {"request": {"path": "/t/count"}, "assert": {"body": {"contains": f'"n":{number}'}}}

    scenarios = [{"name": name, "steps": [counts(1), counts(2)]} for name in ("first", "second")]
    project.write(probe({"name": "one", **counts(1)}, {"name": "two", **counts(2)}))
    project.write({"count.scenarios.yaml": json.dumps({"version": 1, "scenarios": scenarios})})
    done, report = run("kdeps")
    assert [each["status"] for each in cases_of(report)] == ["passed"] * 4, done.stdout
    assert not list(Path(environment(project.root)["HOME"]).iterdir())


def test_a_timeout_stops_kdeps_and_its_children_and_the_next_case_runs(project, run):
    project.write(probe(case("slow", timeout="2s"), case("plain")))
    slow, plain = cases_of(run("kdeps")[1])
    assert (slow["message"], plain["status"]) == ("timed out after 2s", "passed")
    assert slow["cause"]["message"] == 'resource "slow" was still running'
    assert has_ended(project)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_kdeps_and_its_children_end_with_a_run_that_is_stopped(project, kdeps, number):
    project.write(probe(case("slow", timeout="10m")))
    argv = [*COMMAND, "run", "--engine", "kdeps", "--kdeps-path", kdeps]
    started = project.root / "started"
    with subprocess.Popen(argv, cwd=project.root, env=environment(project.root), stdout=subprocess.DEVNULL) as ours:
        while ours.poll() is None and not (started.exists() and started.read_text()):
            time.sleep(0.05)
        ours.send_signal(number)
    deadline = time.monotonic() + 30
    while not has_ended(project) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert has_ended(project)


def test_both_makes_an_error_of_each_difference_and_shows_both_sides(project, run):
    stubs = {"ask": {"stubs": [MODEL_STUB]}, "stock": {"stubs": [{"request": {"url": "http://stock.test/*"}}]}}
    project.write(probe(case("ask"), case("broken", 500), case("guarded"), case("host"), case("stock"), cases=stubs))
    _, report = run("both")
    cases = by_name(report)
    assert [each["status"] for each in cases.values()] == ["passed", "passed", "failed", "error", "error"]
    assert cases["host"]["message"].splitlines() == [
        "the engines differ in the body at $.data.host",
        'kdeps has "127.0.0.1"',
        'the built-in engine has ""',
    ]
    assert "kdeps has GET http://stock.test/items?host=127.0.0.1\n" in cases["stock"]["message"]
    assert report["suites"][0]["engine"] == "both"


def test_under_both_each_engine_finds_the_files_as_they_were(project, run):
    project.write(probe(case("once"), setup=["test -e ../beside"]))
    (project.root.parent / "beside").touch()
    done, _ = run("both")
    assert (done.returncode, (project.root / "made").exists()) == (0, True), done.stdout


def test_a_workflows_entry_beats_the_settings_and_the_flag_beats_both(project, kdeps):
    project.write(probe(case("plain")) | {"kdeps-test.yaml": settings_file({"engine": "kdeps"}, engine="both")})
    path = f"{kdeps.parent}{os.pathsep}{os.environ['PATH']}"
    engines = [project.run(*flags, PATH=path)[1]["suites"][0]["engine"] for flags in ([], ["--engine", "builtin"])]
    assert engines == ["kdeps", "builtin"]


def test_the_settings_cannot_choose_the_program(project, kdeps):
    project.write(probe(case("plain"), engine="kdeps", env={"PATH": str(kdeps.parent)}))
    (failure,) = cases_of(project.run(PATH=os.defpath)[1])
    assert failure["message"] == "there is no kdeps on PATH"
    project.write({"kdeps-test.yaml": settings_file(kdeps_path=str(kdeps))})
    done = project.command("run")
    assert done.returncode
    assert "`kdeps-path` cannot be in the settings" in done.stdout + done.stderr


def test_the_private_config_keeps_all_but_the_addresses_that_would_pass_the_proxy_by(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("llm: {backend: ollama, base_url: 'http://a'}\nagents: {shop: {llm: {base_url: 'http://b'}}}\n")
    home = PrivateHome(tmp_path / "home", Surroundings({"KDEPS_CONFIG_PATH": "config.yaml"}, tmp_path))
    private = yaml.safe_load(Path(home.variables()["KDEPS_CONFIG_PATH"]).read_text())
    assert private["llm"] == {"backend": "ollama", "base_url": "", "ollama_host": ""}
    assert Path(home.variables()["TMPDIR"]).parent == tmp_path / "home"
    assert private["agents"]["shop"]["llm"]["base_url"] == ""
