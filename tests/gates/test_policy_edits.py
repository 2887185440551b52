"""Pull requests that edit a policy, as the `base` gate sees them."""

import pytest
from support.command import commit_all, findings_of, git, kdeps_test, run_report, write
from support.policies import cases_text, policy_text
from support.project import line_of

POLICY, CASES = "p.yaml", "p.tests.yaml"
ENV = ("read", ".env", "deny")
NARROW, WIDE = (policy_text({"files": {"deny": ["keys/**", pattern, "a"]}}) for pattern in (".env*", "**/.env*"))


def gate(root, *arguments):
    done, report = run_report(root, "--base", "main", *arguments)
    found = [finding for finding in findings_of(report) if finding.get("gate") == "base"]
    return done.returncode, [finding for finding in found if not finding["code"].startswith(("impact", "newly-"))]


def codes(root):
    status, findings = gate(root)
    return status, [finding["code"] for finding in findings]


@pytest.mark.parametrize(("tracked", "path"), [("main.py", "services/api/.env"), ("web/.env.test", "web/.env.test")])
def test_a_narrowed_pattern_is_shown_on_its_line_with_a_real_witness(tmp_path, tracked, path):
    commit_all(write(tmp_path, {POLICY: WIDE, CASES: cases_text(ENV), tracked: ""}))
    status, (finding,) = gate(write(tmp_path, {POLICY: NARROW}))
    assert (status, finding["file"], finding["line"]) == (1, POLICY, line_of(NARROW, ".env*"))
    assert finding["change"] == {
        "effect": "loosens",
        "kind": "policy",
        "name": "baseline",
        "part": "files.deny",
        "old": "**/.env*",
        "new": ".env*",
        "witness": f"read: {path}",
        "before": "deny",
        "after": "allow",
    }


def test_changes_survive_shards_and_merge(tmp_path):
    root = commit_all(write(tmp_path / "checkout", {POLICY: WIDE, CASES: cases_text(ENV)}))
    write(root, {POLICY: NARROW})
    for number in (1, 2):
        kdeps_test(root, "run", "--base", "main", "--shard", f"{number}/2", "--json-file", f"../{number}.json")
    kdeps_test(root, "merge", "../1.json", "../2.json", "--json-file", "../all.json")
    assert '"witness": "read: services/api/.env"' in (tmp_path / "all.json").read_text()


def test_swapped_names_loosen_both_policies(tmp_path):
    def policies(first, second):
        return {"a.yaml": policy_text("{}", first), "b.yaml": policy_text("{}", second)}

    cases = cases_text(("command", "ls", "allow"))
    commit_all(write(tmp_path, policies("staff", "interns") | {"a.tests.yaml": cases, "b.tests.yaml": cases}))
    assert codes(write(tmp_path, policies("interns", "staff"))) == (1, ["loosened", "loosened"])


def test_two_policies_of_one_name_are_warned_of_in_any_shard(tmp_path):
    write(tmp_path, {POLICY: WIDE, CASES: cases_text(ENV), "q.yaml": NARROW, "q.tests.yaml": cases_text(ENV)})
    reports = [run_report(tmp_path, "--shard", f"{number}/3")[1] for number in (1, 2, 3)]
    found = [(each["level"], each["file"], each["line"]) for report in reports for each in findings_of(report)]
    assert sorted(found) == [("warning", file, line_of(WIDE, "name:")) for file in (POLICY, "q.yaml")]


@pytest.mark.parametrize(
    ("old", "new", "case", "expected"),
    [
        ("{allow: [ls, make]}", "{allow: [ls]}", ("make", "allow"), (0, ["tightened"])),
        ("{allow: [ls, git]}", "{allow: [ls, git status]}", ("git log", "allow"), (0, ["tightened"])),
        ("{ask: [make]}", "{deny: [make]}", ("make", "ask"), (0, ["tightened"])),
        ("{deny: [git, git push]}", "{deny: [git]}", ("git push", "deny"), (0, ["policy-edited"])),
        ("{deny: [git push]}", "{deny: [git]}", ("git push", "deny"), (1, ["removed-case", "tightened"])),
        ("{allow: [ls, make]}", "{allow: [ls, make]}", ("make", "allow"), (1, ["removed-case"])),
        ("{deny: [a, make]}", "{deny: [a]}", ("make", "deny"), (1, ["loosened", "removed-case"])),
    ],
)
def test_a_case_may_go_only_with_a_tightening_or_with_a_needless_rule(tmp_path, old, new, case, expected):
    kept = ("command", "ls", "allow")
    commit_all(write(tmp_path, {POLICY: policy_text(f"commands: {old}"), CASES: cases_text(kept, ("command", *case))}))
    assert codes(write(tmp_path, {POLICY: policy_text(f"commands: {new}"), CASES: cases_text(kept)})) == expected


@pytest.mark.parametrize(
    "spec",
    [
        "commands: {deny: [git push -f, git push * -f, git push * * -f]}",
        "{commands: {deny: ['*']}, files: {deny: [a, b]}, defaults: {posture: allow-listed}}",
    ],
)
def test_starter_cases_pass_the_strictest_run(tmp_path, spec):
    kdeps_test(write(tmp_path, {POLICY: policy_text(spec)}), "init")
    done = kdeps_test(tmp_path, "run", "--strict", "--mutate")
    assert done.returncode == 0, done.stdout
    assert "remove it" not in done.stdout


@pytest.fixture
def bumped(tmp_path):
    """A repository whose work tree and index have a submodule at a commit that loosens its policy."""
    library = commit_all(write(tmp_path / "library", {POLICY: WIDE, CASES: cases_text(ENV)}))
    own = {"own.yaml": policy_text("{}", "own"), "own.tests.yaml": cases_text(("command", "ls", "allow"))}
    root = commit_all(write(tmp_path / "checkout", own))
    git(root, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library, "shared")
    commit_all(root)
    commit_all(write(library, {POLICY: NARROW}))
    git(root / "shared", "pull", "--quiet")
    git(root, "add", "shared")
    return root


def test_the_bump_of_a_submodule_is_compared(bumped):
    status, (finding,) = gate(bumped)
    assert (status, finding["code"], finding["file"]) == (1, "loosened", f"shared/{POLICY}")
    git(bumped, "commit", "--quiet", "--message", "Bump")
    assert codes(bumped) == (0, [])


def test_a_shallow_submodule_fetches_its_old_commit_or_is_an_error(bumped, tmp_path):
    (bumped / "shared").rename(tmp_path / "whole")
    git(bumped, "clone", "--quiet", "--depth=1", (tmp_path / "library").as_uri(), "shared")
    assert codes(bumped) == (1, ["loosened"])
    git(bumped / "shared", "remote", "remove", "origin")
    assert codes(bumped) == (1, ["uncompared-submodule", "new-policy"])


def test_the_bump_of_a_submodule_that_is_not_checked_out_is_an_error_unless_the_base_excludes_it(bumped):
    git(bumped, "submodule", "--quiet", "deinit", "--force", "shared")
    write(bumped, {"kdeps-test.yaml": "exclude: [shared]"})
    assert codes(bumped) == (1, ["uncompared-submodule"])
    git(bumped, "add", "kdeps-test.yaml")
    git(bumped, "commit", "--quiet", "--message", "Exclude", "kdeps-test.yaml")
    assert codes(bumped) == (0, [])
