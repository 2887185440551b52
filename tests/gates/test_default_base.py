"""In a GitHub job the base is found without being asked for."""

import base64
import json
import shutil
import subprocess
import sys

import pytest
from support.command import REPOSITORY, environment, findings_of, git, run_report, write
from support.policies import cases_text, policy_text
from support.pull_requests import PullRequest, git_over_http
from support.servers import refusing_address, stub_server

SPEC = "{files: {deny: ['**/.env', keys/**]}}"
FILES = {
    "a/p.yaml": policy_text(SPEC, "a"),
    "a/p.tests.yaml": cases_text(("read", ".env", "deny")),
    "b/p.yaml": policy_text("{files: {deny: ['**/.env']}}", "b"),
    "b/p.tests.yaml": cases_text(("read", ".env", "deny")),
}
LOOSER = {"a/p.yaml": policy_text(SPEC.replace(", keys/**", ""), "a")}
# What someone else merged meanwhile, and for which this pull request is not to blame.
OTHERS = {"b/p.yaml": policy_text("{files: {deny: ['.env']}}", "b")}
LOOSENED = [("error", "loosened", "a/p.yaml")]
TOKEN = "only-the-checkout-knows"
CREDENTIAL = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()


@pytest.fixture
def pull(tmp_path):
    return PullRequest(tmp_path, FILES, LOOSER, OTHERS)


def of_gate(report):
    """Less the counts of everyday actions that go with a change."""
    found = [finding for finding in findings_of(report) if finding.get("gate") == "base"]
    return [finding for finding in found if not finding["code"].startswith(("impact", "newly-"))]


def gate(root, *arguments, **env):
    report = run_report(root, *arguments, **env)[1]
    return [(finding["level"], finding["code"], finding.get("file")) for finding in of_gate(report)]


def refusal(root, *arguments, **env):
    done, report = run_report(root, "--allow-loosening", *arguments, **env)
    (finding,) = of_gate(report)
    assert (done.returncode, finding["code"], report["base"]) == (1, "no-base", None)
    return f"{finding['message']}\n{finding['help']}"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_action_fetches_the_first_parent_and_leaves_the_checkout_alone(pull):
    root = pull.checkout()
    before = contents(root / ".git")
    argv = [sys.executable, "-I", REPOSITORY / "entrypoint.py"]
    done = subprocess.run(argv, cwd=root, env=environment(root, **pull.event()), capture_output=True)
    report = json.loads((root / "kdeps-test-results/results.json").read_text())
    (finding,) = of_gate(report)
    assert (done.returncode, report["base"], finding["file"]) == (1, pull.main, "a/p.yaml")
    assert finding["help"] == "if this is meant, add the label `allow-loosening`"
    assert pull.main not in finding["message"]
    assert contents(root / ".git") == before


def test_the_events_older_base_is_corrected_but_another_base_is_taken_as_given(pull):
    root = pull.checkout()
    assert gate(root, "--base", pull.branch_point, **pull.event()) == LOOSENED
    assert gate(root, "--base", pull.head, **pull.event()) == [("error", "loosened", "b/p.yaml")]


def test_none_and_other_events_compare_nothing(pull):
    root = pull.checkout()
    assert gate(root, "--base", "none", **pull.event()) == []
    assert gate(root, **pull.event("push")) == []
    elsewhere = write(pull.folder / "elsewhere", FILES)
    assert gate(elsewhere, **pull.event(), GITHUB_WORKSPACE=str(root)) == []


@pytest.mark.parametrize(
    ("name", "labels", "code", "advice"),
    [
        ("pull_request", ["bug", "allow-loosening"], 0, "allowed by the label"),
        ("pull_request", ["do-not-allow-loosening"], 1, "add the label"),
        ("merge_group", [], 0, "merge queue"),
    ],
)
def test_the_label_and_the_merge_queue_show_a_loosening_and_pass(pull, name, labels, code, advice):
    done, report = run_report(pull.checkout(), **pull.event(name, labels))
    (finding,) = of_gate(report)
    assert (done.returncode, finding["code"], finding["file"]) == (code, "loosened", "a/p.yaml")
    assert advice in finding["help"]


@pytest.mark.parametrize("name", ["pull_request", "pull_request_target", "workflow_run"])
def test_a_checkout_that_lacks_the_change_is_an_error(pull, name):
    root = pull.checkout(pull.main, depth=0)
    assert "lacks the change" in refusal(root, **pull.event(name))
    assert "lacks the change" in refusal(root, "--base", pull.branch_point, **pull.event(name))
    assert gate(pull.checkout(name="merged"), **pull.event(name)) == LOOSENED


def test_the_branch_itself_is_compared_with_where_it_began(pull):
    assert "`fetch-depth: 0`" in refusal(pull.checkout(pull.head), **pull.event())
    assert gate(pull.checkout(pull.head, depth=0, name="whole"), **pull.event()) == LOOSENED


def test_a_checkout_in_a_folder_of_the_workspace(pull):
    root = pull.checkout(name="workspace/code").parent
    assert gate(root, **pull.event(), GITHUB_WORKSPACE=str(root)) == [("error", "loosened", "code/a/p.yaml")]


def test_a_sparse_partial_checkout_is_compared_as_far_as_it_goes(pull):
    root = pull.checkout(depth=0, fetch_flags=["--filter=blob:none"])
    git(root, "sparse-checkout", "set", "a")
    before = contents(root / ".git")
    assert gate(root, **pull.event()) == LOOSENED
    assert contents(root / ".git") == before
    git(root, "remote", "set-url", "origin", f"file://{root}/gone")
    assert "neither `filter` nor `sparse-checkout`" in refusal(root, **pull.event())


@pytest.mark.parametrize("place", ["own", "included"])
def test_the_checkouts_credentials_are_used_and_never_shown(pull, place):
    with stub_server(git_over_http(pull.remote, f"basic {CREDENTIAL}")) as server:
        root = pull.checkout(origin=f"{server.url}/repository")
        assert "`persist-credentials: false`" in refusal(root, **pull.event())
        file = root / ".git/config" if place == "own" else pull.folder / "credentials.config"
        git(root, "config", "--file", file, f"http.{server.url}/.extraheader", f"AUTHORIZATION: basic {CREDENTIAL}")
        git(root, "config", f"includeIf.gitdir:{root}/.git.path", pull.folder / "credentials.config")
        tracing = {"GIT_TRACE_CURL": "1", "GIT_TRACE_REDACT": "0", "GIT_TRACE": "1"}
        done, report = run_report(root, "--debug", **pull.event(), **tracing)
        assert [finding["code"] for finding in of_gate(report)] == ["loosened"]
        git(pull.remote, "config", "http.uploadpack", "false")
        failed, failure = run_report(root, "--debug", **pull.event(), **tracing)
    assert [finding["code"] for finding in of_gate(failure)] == ["no-base"]
    everything = json.dumps([done.stdout, done.stderr, report, failed.stdout, failed.stderr, failure])
    assert TOKEN not in everything
    assert CREDENTIAL not in everything


def test_without_the_server_it_takes_a_depth_of_two(pull):
    with refusing_address() as address:
        origin = f"http://kim:{TOKEN}@{address}/repository"
        told = refusal(pull.checkout(origin=origin), **pull.event())
        assert gate(pull.checkout(depth=2, origin=origin, name="deeper"), **pull.event()) == LOOSENED
    assert "`fetch-depth: 2`" in told
    assert TOKEN not in told


def test_a_checkout_over_ssh_and_an_unpacked_archive(pull):
    with refusing_address() as address:
        root = pull.checkout(origin=f"ssh://git@{address}/repository")
        assert "used SSH" in refusal(root, **pull.event(), GIT_SSH_COMMAND="false")
    shutil.rmtree(root / ".git/refs")
    assert "not a git repository" in refusal(root, **pull.event())
    shutil.rmtree(root / ".git")
    assert "install git before actions/checkout" in refusal(root, **pull.event())
