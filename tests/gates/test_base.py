import subprocess

import pytest
from support.command import commit_all, findings_of, git, kdeps_test, run_report, write
from support.policies import cases_text, policy_text
from support.project import line_of
from support.projects import workflow

SPEC = "{files: {deny: ['**/.env', keys/**]}, commands: {ask: [git push]}}"
ENV, PUSH = ("read", ".env", "deny"), ("command", "git push", "ask")
FILES = {
    "agents/baseline.yaml": policy_text(SPEC),
    "agents/baseline.tests.yaml": cases_text(ENV, PUSH),
    "other/second.yaml": policy_text("mcp: {deny: [slack]}", "second"),
    "other/second.tests.yaml": cases_text(("mcp", "slack/post", "deny")),
    "api/workflow.yaml": workflow(),
    "kdeps-test.yaml": "min-coverage: 50\nworkflows: {api: {}}\n",
}
POLICY, CASES, SETTINGS = "agents/baseline.yaml", "agents/baseline.tests.yaml", "kdeps-test.yaml"


@pytest.fixture
def checkout(tmp_path):
    return commit_all(write(tmp_path, FILES))


def change(root, files):
    for name in [name for name, text in files.items() if text is None]:
        (root / name).unlink()
    write(root, {name: text for name, text in files.items() if text is not None})


def gate(root, *arguments):
    done, report = run_report(root, "--base", "main", *arguments)
    found = [f for f in findings_of(report) if f.get("gate") == "base" and f["code"] not in ("impact", "newly-denied")]
    return done.returncode, [(f["level"], f["code"], f["file"]) for f in found]


@pytest.mark.parametrize(
    ("files", "codes"),
    [
        ({POLICY: policy_text(SPEC.replace(", keys/**", ""))}, [("loosened", POLICY)]),
        (
            {
                POLICY: policy_text(SPEC.replace("push", "pull")),
                CASES: cases_text(ENV, (*PUSH[:2], "allow"), ("read", "keys", "deny")),
            },
            [("loosened", POLICY), ("loosened", CASES)],
        ),
        ({CASES: cases_text(ENV, ("command", "git push origin", "ask"))}, [("removed-case", CASES)]),
        ({"other/second.yaml": None, "other/second.tests.yaml": None}, [("removed-policy", "other/second.yaml")]),
        ({SETTINGS: FILES[SETTINGS] + "exclude: [other]"}, [("removed-policy", "other/second.yaml")]),
        ({"api/pyvenv.cfg": ""}, [("excluded-suite", "api/workflow.yaml")]),
        (
            {SETTINGS: FILES[SETTINGS] + "exclude: [api/workflow.yaml]", "api/p.yaml": policy_text("{}", "p")},
            [("excluded-suite", "api/workflow.yaml")],
        ),
        ({SETTINGS: "min-coverage: 10"}, [("lowered-gate", SETTINGS)]),
        ({SETTINGS: None}, [("lowered-gate", SETTINGS)]),
        ({SETTINGS: "min-coverage: 50\nworkflows: {api: {allow-unreachable: true}}"}, [("lowered-gate", SETTINGS)]),
    ],
)
def test_a_loosening_fails_unless_it_is_allowed(checkout, files, codes):
    change(checkout, files)
    before = git(checkout, "status", "--porcelain")
    code, findings = gate(checkout)
    assert (code, [finding[1:] for finding in findings if finding[0] == "error"]) == (1, codes)
    assert gate(checkout, "--allow-loosening") == (0, [("notice", *finding[1:]) for finding in findings])
    assert git(checkout, "status", "--porcelain") == before


def test_renaming_and_tightening_pass(checkout):
    tighter = policy_text(SPEC.replace("ask", "deny"))
    cases = cases_text((*PUSH[:2], "deny"), ENV).replace('"name": "', '"name": "now ')
    change(checkout, {POLICY: None, CASES: None, "moved/renamed.yaml": tighter, "moved/renamed.tests.yaml": cases})
    assert gate(checkout) == (0, [("notice", "tightened", "moved/renamed.yaml")])


def test_the_summary_shows_the_edit_and_names_the_base(checkout):
    change(checkout, {POLICY: policy_text(SPEC.replace(", keys/**", ""))})
    kdeps_test(checkout / "agents", "run", "--base", "HEAD", "--summary-file", "../summary.md")
    summary = (checkout / "summary.md").read_text()
    assert "Compared with `HEAD`." in summary
    assert "removed `keys/**` | `read: keys/example`" in summary


def test_a_policy_behind_a_link_and_a_pair_named_by_hand(tmp_path):
    write(tmp_path, {"shared/real": policy_text(SPEC), "cases.json": cases_text(ENV)})
    (tmp_path / "policy.json").symlink_to("shared/real")
    change(commit_all(tmp_path), {"shared/real": policy_text(SPEC.replace(", keys/**", ""))})
    assert gate(tmp_path, "--policy", "policy.json", "--cases", "cases.json") == (
        1,
        [("error", "loosened", "policy.json")],
    )


@pytest.mark.parametrize("folder", ["checkout/linked", "outside/real"])
def test_a_policy_that_is_reached_through_a_linked_folder_is_compared(tmp_path, folder):
    root = write(tmp_path / "checkout", {"real/p.yaml": policy_text(SPEC), "real/p.tests.yaml": cases_text(ENV)})
    (root / "linked").symlink_to("real")
    (tmp_path / "outside").symlink_to("checkout")
    change(commit_all(root), {"real/p.yaml": policy_text(SPEC.replace(", keys/**", ""))})
    code, findings = gate(root, str(tmp_path / folder))
    assert (code, [finding[1] for finding in findings]) == (1, ["loosened"])


def test_settings_that_name_a_looser_policy_in_place_of_another(tmp_path):
    write(
        tmp_path, {"p.json": policy_text(SPEC), "c.json": cases_text(ENV), SETTINGS: "{policy: p.json, cases: c.json}"}
    )
    looser = policy_text(SPEC.replace(", keys/**", ""))
    change(commit_all(tmp_path), {"q.json": looser, SETTINGS: "{policy: q.json, cases: c.json}"})
    assert gate(tmp_path) == (1, [("error", "removed-policy", "p.json"), ("notice", "new-policy", "q.json")])


def test_a_policy_that_moved_into_the_paths_of_the_run_is_compared(checkout):
    looser = policy_text(SPEC.replace(", keys/**", ""))
    change(checkout, {POLICY: None, CASES: None, "moved/p.yaml": looser, "moved/p.tests.yaml": FILES[CASES]})
    assert gate(checkout, "moved") == (1, [("error", "loosened", "moved/p.yaml")])


def test_identical_policies_can_move_together(tmp_path):
    def services(top):
        files = {f"{top}/{name}/p.yaml": policy_text(SPEC) for name in ("web", "api")}
        return files | {f"{top}/web/p.tests.yaml": cases_text(ENV), f"{top}/api/p.tests.yaml": cases_text(PUSH)}

    change(commit_all(write(tmp_path, services("apps"))), dict.fromkeys(services("apps")) | services("services"))
    assert gate(tmp_path) == (0, [])


def test_a_removed_case_is_named_without_its_credential(tmp_path):
    token = "ghp_" + "aB3dE5gH7jK9" * 3
    write(tmp_path, {POLICY: policy_text(SPEC), CASES: cases_text(ENV, ("command", f"echo {token}", "deny"))})
    change(commit_all(tmp_path), {CASES: cases_text(ENV)})
    output = kdeps_test(tmp_path, "run", "--base", "main").stdout
    line = line_of(git(tmp_path, "show", f"main:{CASES}"), "echo") + 2  # its `expect`
    assert f'the case "command echo ***" (main:{CASES}:{line}) is gone' in output
    assert token not in output


def test_each_loosening_is_in_exactly_one_shard(checkout):
    change(
        checkout,
        {"other/second.yaml": None, "other/second.tests.yaml": None, CASES: cases_text(ENV, ("read", "keys", "deny"))},
    )
    findings = [finding[1] for n in (1, 2, 3) for finding in gate(checkout, "--shard", f"{n}/3")[1]]
    assert sorted(findings) == ["removed-case", "removed-policy"]


def test_a_revision_missing_from_a_shallow_checkout_is_an_error_with_the_fix(checkout, tmp_path_factory):
    base, clone = git(checkout, "rev-parse", "HEAD"), tmp_path_factory.mktemp("clones") / "shallow"
    commit_all(write(checkout, {"later": ""}))
    subprocess.run(["git", "clone", "--quiet", "--depth=1", f"file://{checkout}", clone], check=True)
    done = kdeps_test(clone, "run", "--base", base, "--allow-loosening")
    assert done.returncode == 1
    assert "`fetch-depth: 0`" in done.stdout
