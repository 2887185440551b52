"""Windows cases from the outside: a mixed fleet in one file, settings, `explain`, and the gates."""

import json

import pytest
import yaml
from support.command import cases_of, findings_of
from support.policies import PLACES, cases_text, policy_text

WINDOWS = {"cwd": "C:\\Users\\kim\\app", "workspace": "C:\\Users\\kim\\app", "home": "C:\\Users\\kim"}
ON_WINDOWS = ("--cwd", WINDOWS["cwd"], "--home", WINDOWS["home"])


def case(name, expect, places=WINDOWS, **action):
    return {"name": name, "action": action | places, "expect": expect}


def suite(spec, *cases, **entry):
    settings = yaml.safe_dump({"version": 1, "policies": {"p.tests.yaml": entry}})
    return {"p.yaml": policy_text(spec), "p.tests.yaml": cases_text(*cases), "kdeps-test.yaml": settings}


def test_one_file_checks_both_platforms_and_each_sees_its_own_tree(project):
    files = {"C:\\one\\.env": "file", "/c/two/.env": "file"}
    project.write(
        suite(
            {"files": {"deny": ["**/.env", "C:\\keys\\**"]}},
            case("own tree", "deny", read="C:\\ONE"),
            case("other tree", "allow", read="C:\\two"),
            case("own POSIX tree", "deny", PLACES, read="/c/two"),
            case("other POSIX tree", "allow", PLACES, read="/c/one"),
            case("mount", "deny", command="cat /tmp/a"),
            case("no mount on POSIX", "allow", PLACES, command="cat /tmp/a"),
            files=files,
            mounts={"/tmp": "C:\\keys"},
        )
    )
    done, report = project.run("--strict", "--min-coverage", "100", "--mutate")
    assert [result["status"] for result in cases_of(report)] == ["passed"] * 6
    assert done.returncode == 0, done.stdout


def test_the_settings_can_give_the_places_and_a_miss_is_told_in_windows_spelling(project):
    project.write(suite({"files": {"deny": ["D:\\keys"]}}, case("a", "deny", {}, read="d:/keys/a"), **WINDOWS))
    assert "names the folder itself, not D:\\keys\\a inside it; `D:\\keys\\**` would match" in project.run()[0].stdout


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"files": {"C:\\a\\nul": "file"}}, "C:\\a\\nul has the name of a device"),
        ({"files": {"C:\\a*": "file"}}, "has a character that no name on Windows can have"),
        ({"files": {"C:\\a": "file", "c:/A/b": "file"}}, "the fixture cannot hold c:/A/b"),
        ({"files": {"C:\\": "file"}}, "the fixture cannot hold C:\\"),
        ({"mounts": {"/tmp": "/c/tmp"}}, "/c/tmp does not start with a drive"),
        ({"mounts": {"/tmp/": "C:\\tmp"}}, "write /tmp"),
        ({"mounts": {"/tmp": "", "/TMP": ""}}, "is given twice"),
    ],
)
def test_settings_that_no_windows_machine_could_have(project, entry, message):
    done, _ = project.write(suite({}, case("a", "allow", read="a"), **entry)).run()
    assert done.returncode != 0
    assert message in done.stdout + done.stderr
    assert "kdeps-test.yaml:" in done.stdout + done.stderr


@pytest.mark.parametrize("platform", [(), ("--platform", "windows")])
def test_explain_on_windows(project, platform):
    project.write({"p.yaml": policy_text({"files": {"deny": ["**/.env*"]}})})

    def explain(*action):
        return project.command("policy", "explain", "--policy=p.yaml", *ON_WINDOWS, *platform, *action).stdout

    assert json.loads(explain("--json", "--read", "C:\\Users\\kim\\app\\.env")) == {
        "decision": "deny",
        "rule": "files.deny[0]",
        "reason": "C:\\Users\\kim\\app\\.env matches files.deny[0] `**/.env*`",
    }
    paths = explain("-v", "--command", "cat /d/a //b >/dev/null").partition("paths:\n")[2]
    assert sorted(paths.splitlines()) == ["   //b (refused)", "   > /dev/null (a device)", "   D:\\a"]


@pytest.mark.parametrize(
    ("old", "new", "witness"),
    [
        ({"deny": ["D:\\keys\\**"]}, {}, "read: D:\\keys\\example (cwd C:\\work\\repo, home C:\\Users\\dev,"),
        (
            {"deny": ["C:\\Users\\dev\\.ssh\\**"]},
            {"deny": ["~/.ssh/**"]},
            "read: C:\\Users\\dev\\.ssh\\example (cwd Z:",
        ),
        ({"allow": ["src/**"]}, {"allow": ["src/**", "d:/data/*.csv"]}, "read: D:\\data\\example.csv (cwd C:"),
        ({"deny": ["D:\\a\\b"]}, {"deny": ["D:\\a\\b"], "containing": "ignore"}, "a folder that holds D:\\a\\b)"),
    ],
)
def test_diff_shows_a_windows_witness_for_a_drive_pattern(project, old, new, witness):
    project.write({"old.yaml": policy_text({"files": old}), "new.yaml": policy_text({"files": new})})
    done = project.command("policy", "diff", "old.yaml", "new.yaml")
    assert done.returncode == 1
    assert witness in done.stdout.splitlines()[0]


def test_mutation_suggests_a_windows_case_that_guards_a_drive_pattern(project):
    project.write(suite({"files": {"deny": ["D:\\keys\\**", "**/.env"]}}, case("a", "deny", read=".env.")))
    _, report = project.run("--mutate")
    (unguarded,) = [finding for finding in findings_of(report) if finding["code"] == "unguarded"]
    assert "read: 'D:\\keys\\example'" in unguarded["snippet"]
    project.write({"p.tests.yaml": project.read("p.tests.yaml") + unguarded["snippet"]})
    assert project.run("--mutate")[0].returncode == 0


def test_a_path_whose_backslashes_yaml_took_for_escapes_cannot_pass(project):
    project.write(
        suite(
            {"files": {"deny": ["**/new"]}},
            case("refused for its tab", "deny", read="C:\temp"),
            case("misses the rule", "allow", read="src\new"),
            case("in a place", "allow", WINDOWS | {"cwd": "C:\\Users\\kim\app"}, command="ls"),
            case("are POSIX paths", "allow", PLACES, read="C:\temp"),
            case("pinned", "allow", read="src\new"),
            case("a POSIX name", "allow", PLACES, read="src\new"),
            case("two lines", "allow", command="ls\nls"),
            rules={"pinned": "posture.deny-listed"},
        )
    )
    results = cases_of(project.run()[1])
    assert [result["status"] for result in results] == ["error"] * 4 + ["passed"] * 3
    assert "holds U+0009, because YAML took a backslash for an escape" in results[0]["message"]


@pytest.mark.parametrize("path", ["C:\\Users\\kim", "D:\\keys"])
def test_a_drive_path_in_double_quotes_is_told_to_use_single_ones(project, path):
    cases = f'tests:\n  - name: a\n    action: {{read: "{path}"}}\n    expect: deny\n'
    done, _ = project.write({"p.yaml": policy_text({}), "p.tests.yaml": cases}).run()
    assert "p.tests.yaml:3" in done.stdout
    assert "use single quotes" in done.stdout


def test_explain_for_windows_without_its_places_says_what_to_give(project):
    project.write({"p.yaml": policy_text({})})
    done = project.command("policy", "explain", "--policy=p.yaml", "--platform=windows", "--read=C:\\a")
    assert "error.invalidAction" in done.stdout
    assert "give both --cwd and --home as drive paths" in done.stderr


@pytest.mark.parametrize("is_named", [True, False])
def test_explain_of_a_policy_elsewhere_uses_only_settings_that_name_it(project, tmp_path_factory, is_named):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "q.yaml").write_text(policy_text({"files": {"deny": ["D:\\keys\\**"]}}))
    (elsewhere / "unrelated").mkdir()
    if not is_named:  # a search would stumble over this
        (elsewhere / "unrelated/kdeps-test.yaml").write_text("[")
    policy = str(elsewhere / "q.yaml")
    project.write(suite({}, case("a", "allow", read="a"), policy=policy if is_named else "p.yaml", **WINDOWS))
    done = project.command("policy", "explain", "--policy", policy, "--read=a")
    assert done.stdout.startswith("ALLOW"), done.stderr
    assert ("Using the settings" in done.stderr) == is_named
