"""Starting, sharing, stopping and fetching a local model, with a small program in the backend's place."""

import os
import shlex
import sys
from pathlib import Path

import psutil
import pytest
from support.chats import case, in_own_network, suite, verdicts
from support.command import COMMAND, TOKEN, write

SERVER = f"{sys.executable} -I -S {Path(__file__).with_name('model_server.py')}"
PROGRAM = f'#!/bin/sh\nexec {SERVER} "$@"\n'
PARIS = {"message": {"content": "Paris", "role": "assistant"}}
PASSED = ("passed", "")


def asking(name, model, **env):
    return suite({"chat": {"model": model, "prompt": "Capital?"}}, [case(name, PARIS)], env=env)


def beside(port, script):
    """The script, while a server that is not the run's own listens on the port; that must outlive it."""
    return f"""
        {SERVER} --port {port} & other=$!
        trap 'kill $other' EXIT
        until [ -s "$EVENTS" ]; do sleep 0.02; done
        {script}
        grep -q '^State:.[RSD]' /proc/$other/status
        """


@pytest.fixture
def play(tmp_path):
    """Gives what was printed, the verdicts and the servers' events, having checked that no server is left."""
    log, programs = tmp_path / "events", tmp_path / "bin"
    log.touch()

    def run(script, installed=(), **env):
        for name in installed:
            write(programs, {name: PROGRAM}).joinpath(name).chmod(0o755)
        path = os.pathsep.join([str(programs), os.defpath])
        done, report = in_own_network(
            tmp_path, script, EVENTS=str(log), PATH=path, KDEPS_MODELS_DIR=str(tmp_path / "models"), **env
        )
        events = log.read_text().splitlines()
        assert not [event for event in events if event.startswith("start") and is_running(int(event.split()[1]))]
        return done.stdout + done.stderr, verdicts(report), [event.rstrip("0123456789 ") for event in events]

    return run


def is_running(pid):
    try:
        psutil.Process(pid).wait(2)
    except psutil.TimeoutExpired:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass
    return False


@pytest.mark.parametrize(("backend", "installed"), [("file", []), ("gguf", ["llama-server"]), ("ollama", ["ollama"])])
def test_suites_share_one_server_which_ends_with_the_run(tmp_path, play, backend, installed):
    write(tmp_path, {"models/small": PROGRAM})
    for name in "abc":
        write(tmp_path / name, asking(name, "small", KDEPS_DEFAULT_BACKEND=backend))
    output, results, events = play("run --jobs 2 --download-models", installed)
    assert results == dict.fromkeys("abc", PASSED), output
    assert events == (["start", "pull small"] if backend == "ollama" else ["start"])
    assert ("Downloading small: 4 of 9 MB" in output) == (backend == "ollama")


def test_a_cancelled_run_stops_the_server(tmp_path, play):
    ask = {"chat": {"model": "small", "prompt": "Capital?"}, "after": [{"exec": {"command": "touch asked; sleep 60"}}]}
    write(tmp_path, suite(ask, [case("waits")]) | {"models/small": PROGRAM})
    script = "run_in_background; until [ -e asked ]; do sleep 0.02; done; kill $!; wait $! || true"
    _, results, events = play(script)
    assert (results["waits"][0] != "passed", events) == (True, ["start"])


def test_the_server_outlives_a_killed_worker_and_not_the_run(tmp_path, play):
    kills = {"exec": {"command": "[ {{ get('q') }} = live ] || kill -9 $PPID"}}
    ask = {"chat": {"model": "small", "prompt": "Capital?"}, "after": [kills]}
    write(tmp_path, suite(ask, [case("dies", q="die"), case("goes on", PARIS, q="live")]) | {"models/small": PROGRAM})
    _, results, events = play("run")
    assert (results["dies"][0], results["goes on"], events) == ("error", PASSED, ["start"])


def test_a_server_that_starts_late_is_not_on_the_cases_clock(tmp_path, play):
    cases = [case("asks", PARIS, model="small") | {"timeout": "3s"}]
    slow = PROGRAM.replace("exec", "sleep 6.5; exec")  # past the runner's grace too
    write(tmp_path, suite({"chat": {"model": "{{ get('model') }}", "prompt": "Hi"}}, cases) | {"models/small": slow})
    assert play("run")[1:] == ({"asks": PASSED}, ["start"])


@pytest.mark.parametrize(("backend", "port"), [("file", 8080), ("ollama", 11434)])
def test_a_running_server_is_used_and_left_running(tmp_path, play, backend, port):
    write(tmp_path, asking("asks", "small", KDEPS_DEFAULT_BACKEND=backend))
    _, results, events = play(beside(port, "run --download-models"), ["ollama"])
    assert (results, events.count("start")) == ({"asks": PASSED}, 1)


def test_a_model_is_downloaded_once_only_where_allowed_and_only_whole(tmp_path, play):
    write(tmp_path, {"small.llamafile": PROGRAM, "models/small.llamafile": "half", "models/small.llamafile.aria2": ""})
    write(tmp_path / "whole", asking("whole", "http://127.0.0.1:9000/small.llamafile"))
    write(tmp_path / "cut", asking("cut", "http://127.0.0.1:9000/cut.llamafile"))
    script = "run whole; KDEPS_OFFLINE_MODE=true run --download-models whole; run --download-models; run"
    output, results, events = play(beside(9000, script))
    for said in (
        "is an unfinished download, and `download-models` is off",
        "is an unfinished download, and KDEPS_OFFLINE_MODE is set",
        "Downloading small.llamafile",
        "cannot download http://127.0.0.1:9000/cut.llamafile",
    ):
        assert said in output
    assert (results["whole"], results["cut"][0]) == (PASSED, "error")
    assert events == ["start", "download /small.llamafile", "start", "start"], output
    assert [path.name for path in (tmp_path / "models").iterdir()] == ["small.llamafile"]


def test_with_no_backend_to_be_had_it_says_what_to_do(tmp_path, play):
    write(tmp_path, {"models/broken": "echo bad; exit 3"})
    write(tmp_path / "a", asking("ollama", "small", KDEPS_DEFAULT_BACKEND="ollama", PATH="/nowhere"))
    write(tmp_path / "b", asking("gguf", "small", KDEPS_DEFAULT_BACKEND="gguf", PATH="/nowhere"))
    write(tmp_path / "c", asking("broken", "broken"))
    health = {"name": "no chat", "request": {"path": "/health"}, "assert": {"status": 200}}
    write(tmp_path / "d", suite({"chat": {"prompt": "Hi"}}, [health, case("default")]))
    output, results, _ = play("run")
    default = "models/Llama-3.2-1B-Instruct-Q4_K_M.llamafile is missing, and `download-models` is off"
    assert [(status, message.replace(f"{tmp_path}/", "")) for status, message in results.values()] == [
        ("error", "LLM backend setup failed: ollama not found in PATH, and nothing listens on localhost:11434"),
        ("error", 'cannot reach the model "small": llama-server is not on PATH'),
        (
            "error",
            'cannot reach the model "broken": the server for broken exited with status 3 before it was ready:\nbad',
        ),
        PASSED,
        ("error", f'cannot reach the model "llama3.2:1b": {default}'),
    ]
    assert "install Ollama" in output
    assert "install llama.cpp" in output


def test_a_model_that_ollama_lacks_is_no_pass(tmp_path, play):
    write(tmp_path, suite({"chat": {"model": "small", "prompt": "Hi"}}, [case("asks")]))
    _, results, events = play("run", ["ollama"], KDEPS_DEFAULT_BACKEND="ollama")
    assert (results, events) == (
        {"asks": ("error", 'cannot reach the model "small": Ollama does not have it')},
        ["start"],
    )


def test_the_workflow_commands_stop_the_server_too(tmp_path, play):
    write(tmp_path, suite({"chat": {"model": "small", "prompt": "Hi"}}, [case("asks")]) | {"models/small": PROGRAM})
    script = f"""
        run
        {shlex.join(COMMAND)} workflow test .
        {shlex.join(COMMAND)} workflow serve . &
        until [ "$(grep -c start "$EVENTS")" = 3 ]; do kill -0 $!; sleep 0.02; done
        kill $!
        wait $! || true"""
    assert play(script, KDEPS_API_AUTH_TOKEN=TOKEN)[1:] == ({"asks": PASSED}, ["start"] * 3)
