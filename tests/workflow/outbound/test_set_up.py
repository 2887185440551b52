"""A suite's environment, set-up commands and background command."""

import sys
from pathlib import Path

from support.chats import case, suite, verdicts
from support.command import cases_of, free_port, run_report, write
from support.project import line_of
from support.servers import stub_server

from kdeps_test.documents import reader
from kdeps_test.suites import Job
from kdeps_test.system.daemons import listening
from kdeps_test.workflow.start_up import open_runtime


def test_suites_get_their_own_scratch_and_take_turns_on_a_port(tmp_path):
    port = free_port()
    serve = {"command": f'{sys.executable} -m http.server -b 127.0.0.1 -d "$FILES" {port}', "port": port}
    for name in ("first", "second"):
        reads = case(name)
        reads["assert"]["body"] = {"contains": f"from {name}"}
        settings = {
            "env": {"FILES": "${KDEPS_TEST_SCRATCH}/files"},
            "setup": ['mkdir "$FILES"', 'echo "from $(basename "$PWD")" > "$FILES/a"', 'echo "$FILES" > ../last'],
            "background": serve,
        }
        ask = {"httpClient": {"method": "GET", "url": f"http://127.0.0.1:{port}/a"}}
        write(tmp_path / name, suite(ask, [reads], **settings))
    _, report = run_report(tmp_path, "--jobs", "2")
    assert verdicts(report) == {"first": ("passed", ""), "second": ("passed", "")}
    assert not listening("127.0.0.1", port)
    assert not Path((tmp_path / "last").read_text().strip()).exists()


def test_a_failed_set_up_is_told_at_its_line(tmp_path):
    with stub_server(lambda _: {}) as stranger:
        faults = {
            "a": {"setup": ["true", "echo no table in $SHOP >&2; exit 3"]},
            "b": {"background": {"command": "echo no module; exit 4", "port": free_port()}},
            "c": {"background": {"command": "sleep 60", "port": stranger.server_port}},
        }
        for name, settings in faults.items():
            write(tmp_path / name, suite({"exec": {"command": "true"}}, [case("runs")], **settings))
        done, report = run_report(tmp_path, SHOP="postgres://ann:open-sesame@db/shop")
    assert done.returncode == 1
    assert [(one["message"], one["line"]) for one in cases_of(report)] == [
        (
            "the set-up command failed with exit status 3:\nno table in postgres://ann:***@db/shop",
            line_of(tmp_path / "a/kdeps-test.yaml", "exit 3"),
        ),
        (
            "the background command exited with status 4 before it was ready:\nno module",
            line_of(tmp_path / "b/kdeps-test.yaml", "exit 4"),
        ),
        (
            f"port {stranger.server_port} is in use before the background command starts",
            line_of(tmp_path / "c/kdeps-test.yaml", "port:"),
        ),
    ]


def test_a_worker_that_takes_over_does_not_repeat_the_commands(tmp_path):
    settings = reader.parse("setup: [echo once >> log]", "settings", reader.OUR_FILES).root
    for first_case in (0, 3):
        job = Job("workflow", tmp_path / "workflow.yaml", tmp_path, tmp_path, settings=settings, first_case=first_case)
        with open_runtime(job, print):
            assert (tmp_path / "log").read_text() == "once\n"
