import itertools
import json
import os
import pty
import subprocess
import sys

import jsonschema
import pytest
from support.command import COMMAND, REPOSITORY, TOKEN, environment, kdeps_test, write
from support.projects import FAILING_POLICY, PASSING_POLICY, POLICY, policy_cases, workflow

DECISIONS = ("allow", "ask", "deny")
PAIR = ("--policy", "baseline.yaml", "--cases", "baseline.tests.yaml")


@pytest.mark.parametrize(("expected", "actual"), list(itertools.product(DECISIONS, DECISIONS)))
def test_each_pair_of_decisions_down_to_the_exit_code(tmp_path, expected, actual):
    write(tmp_path, {"baseline.yaml": POLICY, "baseline.tests.yaml": policy_cases(("it", actual, expected))})
    rule = {"allow": "posture.deny-listed", "ask": "mcp.ask[0]", "deny": "mcp.deny[0]"}[actual]
    passing = (0, [f"PASS it: {actual}", "1 passed, 0 failed"])
    failing = (1, [f"FAIL it: expected {expected}, got {actual} ({rule})", "0 passed, 1 failed"])
    done = kdeps_test(tmp_path, "cyberboar", "test", *PAIR)
    unindented = [line for line in done.stdout.splitlines() if not line.startswith(" ")]
    assert (done.returncode, unindented) == (passing if expected == actual else failing)
    assert kdeps_test(tmp_path, "run").returncode == done.returncode


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "usage: kdeps-test COMMAND"),
        (("policy", "tset"), 'unknown command "policy tset"'),
        (("run", "--stict"), "did you mean --strict?"),
        (("run", "--jobs", "0"), 'jobs is "0"'),
        (("run", "--shard", "3/2"), 'shard is "3/2"'),
        (("run", "--junit-file", "out/"), "must be a file, not a folder"),
        (("run", "--junit-file", "a", "--json-file", "./a"), "two reports have the same path"),
        (("run", "--only"), "--only needs a value"),
        (("run", "--policy", "baseline.yaml"), "give both or neither"),
        (("policy", "test", "--policy", "baseline.yaml"), "usage: cyberboar test --policy FILE --cases FILE"),
        (("policy", "test", *PAIR, "extra"), "usage: cyberboar test --policy FILE --cases FILE"),
        (("kdeps", "test"), "expected one path, got 0"),
        (("workflow", "serve", ".", "--port", "http"), 'port is "http"'),
        (("schema", "nothing"), "usage: kdeps-test schema"),
    ],
)
def test_incorrect_flags_exit_2_on_stderr(tmp_path, arguments, said):
    done = kdeps_test(write(tmp_path, PASSING_POLICY), *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr


def test_policy_test_takes_go_style_flags_and_names_a_missing_file_as_given(tmp_path):
    done = kdeps_test(write(tmp_path, PASSING_POLICY), "policy", "test", "-policy", "p.yaml", "--cases=c")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines()[0] == "test: open p.yaml: no such file or directory"
    helped = kdeps_test(tmp_path, "policy", "test", "-h")
    assert (helped.returncode, helped.stdout, helped.stderr[:6]) == (0, "", "usage:")


def test_a_failure_shows_its_line_both_values_and_the_cause(tmp_path):
    lines = kdeps_test(write(tmp_path, FAILING_POLICY), "run").stdout.splitlines()
    assert lines[1:5] == [
        "  PASS  reads pass",
        "  FAIL  posts ask",
        "        baseline.tests.yaml:7: expected ask, got deny (mcp.deny[0])",
        "        cause: baseline.yaml:8: mcp.deny[0]: slack",
    ]
    assert lines[-1] == "1 passed, 1 failed"


@pytest.mark.parametrize(("no_color", "coloured"), [(None, True), ("1", False)])
def test_colour_on_a_terminal(tmp_path, no_color, coloured):
    screen, terminal = pty.openpty()
    env = environment(write(tmp_path, PASSING_POLICY), NO_COLOR=no_color, TERM="xterm")
    subprocess.run([*COMMAND, "run"], cwd=tmp_path, env=env, stdout=terminal, check=True)
    shown = os.read(screen, 10_000)
    assert b"PASS" in shown
    assert (b"\x1b[32m" in shown) == coloured


def test_a_policy_run_imports_no_heavy_package_that_it_does_not_use(tmp_path):
    argv = [sys.executable, "-X", "importtime", "-m", "kdeps_test", "run"]
    done = subprocess.run(
        argv, cwd=write(tmp_path, PASSING_POLICY), env=environment(tmp_path), capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "yaml" in imported
    assert not imported & {"starlette", "uvicorn", "requests", "jinja2", "junit_xml", "jsonschema"}


def test_a_module_in_the_checkout_replaces_none_of_ours(tmp_path):
    write(tmp_path, {"workflow.yaml": workflow(), "json.py": "raise SystemExit(7)", "yaml.py": "raise SystemExit(7)"})
    assert kdeps_test(tmp_path, "kdeps", "test", ".", KDEPS_API_AUTH_TOKEN=TOKEN).returncode == 0


@pytest.mark.parametrize("name", ["workflow", "policy", "cases", "settings", "recordings", "report"])
def test_schema_prints_the_committed_schema(tmp_path, name):
    schema = json.loads(kdeps_test(tmp_path, "schema", name).stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert schema == json.loads((REPOSITORY / f"src/kdeps_test/schemas/{name}.json").read_text())
    assert all("description" in rule for rule in schema["properties"].values())


def test_generated_files_follow_the_table_of_options():
    done = subprocess.run(
        [sys.executable, REPOSITORY / "scripts/generate.py", "--check"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")


def test_cases_may_come_on_standard_input(tmp_path):
    argv = [*COMMAND, "policy", "test", "--policy", "baseline.yaml", "--cases", "/dev/stdin"]
    cases, env = PASSING_POLICY["baseline.tests.yaml"], environment(write(tmp_path, PASSING_POLICY))
    assert subprocess.run(argv, cwd=tmp_path, env=env, input=cases, text=True).returncode == 0


def test_kdeps_global_flags_may_come_first_and_an_agency_is_named_before_it_is_refused(tmp_path):
    done = kdeps_test(write(tmp_path, {"agency.yaml": ""}), "kdeps", "--debug", "test", ".")
    assert (done.returncode, done.stdout) == (1, f"Workflow: {tmp_path / 'agency.yaml'}\n")
    assert "is an agency" in done.stderr


@pytest.mark.parametrize("command", [("workflow", "validate"), ("policy", "check")])
def test_the_checking_commands_annotate_too(tmp_path, command):
    write(tmp_path, {"a/broken.yaml": "apiVersion: 1\n\tkind: 2\n"})
    done = kdeps_test(tmp_path / "a", *command, "broken.yaml", GITHUB_ACTIONS="true", GITHUB_WORKSPACE=str(tmp_path))
    assert done.returncode == 1
    assert done.stdout.splitlines()[-1].startswith("::error file=a/broken.yaml,line=2,")
