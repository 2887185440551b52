"""The real image, under podman and under a real runner."""

import base64
import json
import os
import re
import shutil
import subprocess
import time

import pytest
from support.command import REPOSITORY, TOKEN, commit_all, copy_repository, git, need_program, write
from support.first_repository import check_green_then_red
from support.projects import FAILING_POLICY, PASSING_POLICY, POLICY, shell_case, shell_workflow, under, workflow
from support.pull_requests import PullRequest, git_over_http
from support.servers import stub_server

pytestmark = pytest.mark.real_parts

BASE = re.search(r"FROM (\S+)", (REPOSITORY / "Dockerfile").read_text())[1]
OWNER = "1001:1001"
PYTHON_RESOURCE = """
    - actionId: version
      name: version
      component:
        name: python
        with: {script: "import sys; print('%d.%d' % sys.version_info[:2], 'it is')"}
    - actionId: out
      name: out
      requires: [version]
      apiResponse: {response: {said: "{{ output('version') }}"}}
    """


def podman_run(image, root, *arguments, options=()):
    subprocess.run(["chown", "-R", OWNER, root], check=True)
    return ["podman", "run", "--rm", *options, "-v", f"{root}:/github/workspace", image, *arguments]


def in_image(image, root, *arguments, options=()):
    return subprocess.run(podman_run(image, root, *arguments, options=options), capture_output=True, text=True)


def owners(root):
    return {f"{path.lstat().st_uid}:{path.lstat().st_gid}" for path in root.rglob("*")}


@pytest.mark.parametrize("user", [(), ("--user", OWNER)], ids=["root", "user"])
def test_the_examples_pass_and_all_that_is_left_belongs_to_the_owner(image, tmp_path, user):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    case = "- {name: python, request: {path: /api}, assert: {body: {contains: 3.12 it is}}}"
    write(tmp_path, {"python/workflow.yaml": workflow(PYTHON_RESOURCE, case)})
    write(tmp_path, {"kdeps-test.yaml": "version: 1\nworkflows: {python: {edition: v2}}\n"})
    done = in_image(
        image,
        tmp_path,
        "run",
        "--strict",
        "--junit-file",
        "out/junit.xml",
        options=(*user, "--network=none"),
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "out/junit.xml").exists()
    assert owners(tmp_path) == {OWNER}


def test_a_changed_expectation_is_annotated_on_its_line(image, tmp_path):
    options = ("-e", "GITHUB_ACTIONS=true", "-e", "INPUT_STRICT=true", "-e", "INPUT_FAIL-FAST=true")
    check_green_then_red(tmp_path, lambda: in_image(image, tmp_path, options=options))


def test_the_real_tools_command_lines_work_behind_the_images_name(image, tmp_path):
    write(tmp_path, {**PASSING_POLICY, "workflow.yaml": workflow()})
    kdeps = in_image(image, tmp_path, "kdeps", "test", ".", options=("-e", f"KDEPS_API_AUTH_TOKEN={TOKEN}"))
    assert (kdeps.returncode, kdeps.stdout.splitlines()[-1]) == (0, "1 passed, 0 failed")
    assert (
        in_image(image, tmp_path, "cyberboar", "check", "baseline.yaml").stdout == "ok      baseline.yaml (baseline)\n"
    )


def test_base_works_on_a_checkout_that_another_user_owns(image, tmp_path):
    commit_all(write(tmp_path, PASSING_POLICY))
    write(tmp_path, {"baseline.yaml": POLICY.replace("github/merge", "github/other")})
    done = in_image(image, tmp_path, "run", "--base", "HEAD", "--json-file", "report.json")
    assert (done.returncode, json.loads((tmp_path / "report.json").read_text())["exitReasons"]) == (1, ["base"])
    assert "github/merge" in done.stdout
    assert owners(tmp_path) == {OWNER}


def test_resources_and_set_up_can_use_git_and_the_home_goes_back_to_its_owner(image, tmp_path):
    checkout, home = tmp_path / "checkout", tmp_path / "home"
    case = shell_case("reads the log", "git log -1 --format=%s", check="{status: 200, body: {contains: everything}}")
    settings = "workflows:\n  .: {edition: v2.15, setup: [git status, mkdir -p ~/.cache/made]}\n"
    commit_all(write(checkout, {"workflow.yaml": shell_workflow(case), "kdeps-test.yaml": settings}))
    home.mkdir()
    subprocess.run(["chown", OWNER, home], check=True)
    done = in_image(image, checkout, "run", options=("-v", f"{home}:/github/home", "-e", "HOME=/github/home"))
    assert done.returncode == 0, done.stdout
    assert owners(home) == owners(checkout) == {OWNER}


def test_as_process_one_it_answers_a_cancellation_with_reports(image, tmp_path):
    write(tmp_path, {"workflow.yaml": shell_workflow(shell_case("hangs", "touch started; sleep 600", timeout="2m"))})
    with subprocess.Popen(podman_run(image, tmp_path), stdout=subprocess.DEVNULL) as container:
        while not (tmp_path / "started").exists() and container.poll() is None:
            time.sleep(0.05)
        container.terminate()
        assert container.wait(60) == 1
    assert "cancelled" in json.loads((tmp_path / "kdeps-test-results/results.json").read_text())["exitReasons"]


def test_the_image_adds_at_most_200_megabytes_to_its_base(image):
    sizes = subprocess.check_output(["podman", "image", "inspect", "--format", "{{.Size}}", image, BASE], text=True)
    ours, base = map(int, sizes.split())
    assert 0 < ours - base <= 200_000_000


@pytest.fixture
def engine(tmp_path_factory):
    socket = tmp_path_factory.mktemp("engine") / "podman.sock"
    with subprocess.Popen([need_program("podman"), "system", "service", "--time=600", f"unix://{socket}"]) as service:
        while not socket.exists() and service.poll() is None:
            time.sleep(0.05)
        yield f"unix://{socket}"
        service.terminate()


def under_act(engine, root, *arguments):
    offline = ["--pull=false", "--action-offline-mode", "--container-daemon-socket", "-", "--no-cache-server"]
    argv = [need_program("act"), *arguments, "-P", f"ubuntu-latest={BASE}", "--network", "host", *offline, "--rm"]
    env = os.environ | {"DOCKER_HOST": engine, "ACT_DISABLE_VERSION_CHECK": "1"}
    return subprocess.run(argv, cwd=root, env=env, capture_output=True, text=True, timeout=900)


@pytest.mark.parametrize("action", ["./", "./native"])
def test_the_action_under_a_real_runner(image, engine, tmp_path, action):
    job = f"""
        on: push
        jobs:
          gate:
            runs-on: ubuntu-latest
            steps:
              - uses: actions/checkout@v4
              - id: good
                uses: {action}
                with: {{paths: examples, strict: true}}
              - id: bad
                uses: {action}
                continue-on-error: true
                with: {{paths: broken, fail-fast: true}}
              - run: |
                  echo "good=${{{{ steps.good.outputs.exit-code }}}} bad=${{{{ steps.bad.outcome }}}}"
                  echo "code=${{{{ steps.bad.outputs.exit-code }}}} skipped=${{{{ steps.bad.outputs.skipped }}}}"
                  grep -o 'failures="1"' "${{{{ steps.bad.outputs.junit-file }}}}" | head -n 1
        """
    cases = FAILING_POLICY["baseline.tests.yaml"] + "  - {name: later, action: {mcp: a/b}, expect: allow}\n"
    write(tmp_path, {"job.yml": job, **under("broken", {"baseline.yaml": POLICY, "baseline.tests.yaml": cases})})
    copy_repository(tmp_path)
    done = under_act(engine, tmp_path, "push", "-W", "job.yml")
    log = done.stdout + done.stderr
    assert done.returncode == 0, log
    assert "::error file=broken/baseline.tests.yaml,line=7," in log
    for line in ("| good=0 bad=failure", "| code=1 skipped=1", '| failures="1"', "Summary - ## ❌ kdeps-test failed"):
        assert line in log


def test_a_default_checkout_is_compared_under_a_real_runner(image, engine, tmp_path):
    """act copies the folder in place of running actions/checkout, so the folder is made as that would make it."""
    job = f"""
        on: pull_request
        jobs:
          gate:
            runs-on: ubuntu-latest
            steps:
              - uses: actions/checkout@v4
              - uses: docker://{image}
        """
    looser = {"baseline.yaml": POLICY.replace("github/merge", "github/other")}
    looser["baseline.tests.yaml"] = PASSING_POLICY["baseline.tests.yaml"].replace("github/merge", "github/other")
    pull = PullRequest(tmp_path, {**PASSING_POLICY, "job.yml": job}, looser)
    credential = base64.b64encode(b"x-access-token:for-this-job").decode()
    with stub_server(git_over_http(pull.remote, f"basic {credential}")) as server:
        root = pull.checkout(origin=f"{server.url}/repository")
        git(root, "config", f"http.{server.url}/.extraheader", f"AUTHORIZATION: basic {credential}")
        done = under_act(engine, root, "pull_request", "-W", "job.yml", "-e", pull.event()["GITHUB_EVENT_PATH"])
    log = done.stdout + done.stderr
    assert done.returncode == 1, log
    assert "::error file=baseline.yaml," in log, log
    assert "add the label" in log
    assert pull.main[:7] in log
    assert server.seen
    assert credential not in log
