"""The step summary and the annotations, as a reviewer meets them."""

import json
import random
import re
from dataclasses import replace
from pathlib import Path

import cmarkgfm
from bs4 import BeautifulSoup
from support.policies import cases_text, policy_text

from kdeps_test.merging import merge
from kdeps_test.report import annotations, json_report, summary
from kdeps_test.results import Case, Change, Finding, Location, Note, Run, Shard, Suite

COMMIT = "0123456789abcdef0123456789abcdef01234567"
ADVICE = "if this is meant, add the label `allow-loosening`"


def page_of(run):
    text = summary.render(run, Path())
    html = cmarkgfm.github_flavored_markdown_to_html(text, cmarkgfm.Options.CMARK_OPT_UNSAFE)
    return BeautifulSoup(html, "html.parser")


def in_sight(run):
    """The page without what is folded."""
    page = page_of(run)
    for fold in page.select("details:not([open])"):
        for child in fold.find_all(recursive=False)[1:]:
            child.extract()
    return page


def annotated(run):
    """The level, file and line of each annotation."""
    found = [re.match(r"::(\w+) file=(.*?),line=(\d+)", command) for command in annotations.commands(run, Path())]
    return [f"{match[1]} {match[2]}:{match[3]}" for match in found]


def suite(name, *cases, kind="policy", findings=()):
    passing = Case("fine", Location(f"{name}.tests.yaml"), "passed")
    return Suite(kind, name, f"{name}.tests.yaml", cases=[passing, *cases], findings=list(findings))


def loosening(name, old="git push", new="", level="error", witness="command: git push"):
    change = Change("loosens", "policy", name, "commands.deny", old, new, witness, "deny", "allow")
    return Finding(level, "loosened", "deny -> allow", Location(f"{name}.yaml", 7), ADVICE, "base", change=change)


def broken(number, line):
    cause = Note(f"the fault on line {line}", Location("resource.yaml", line))
    return Case(f"case {number}", Location("workflow.yaml", 100 + number), "failed", message="got 500", cause=cause)


def fleet(teams):
    findings = [loosening(f"team-{number}") for number in teams]
    findings += [loosening("team-7", "**/.env*", ".env*")] if 7 in teams else []
    return Run([suite(f"team-{number}") for number in teams], findings, COMMIT, touched=("team-7.yaml",))


def test_one_accident_stands_out_among_twelve_identical_edits():
    run = fleet(range(12))
    page = in_sight(run)
    assert page.h2.text == "❌ kdeps-test failed: 2 loosened"
    accident, usual = page.select("tbody tr")
    assert "**/.env* → .env*" in accident.text
    assert "team-7.yaml:7" in accident.text
    assert re.findall(r"team-\d+", usual.text) == sorted(f"team-{number}" for number in range(12))
    assert (page.text.count("add the label"), "0123456" in page.text, COMMIT in page.text) == (1, True, False)
    assert annotated(run)[:2] == ["error team-7.yaml:7", "error team-0.yaml:7"]


def test_shards_merge_into_the_summary_of_the_whole(tmp_path):
    for number, teams in enumerate((range(5), range(5, 10)), 1):
        part = fleet(teams)
        part.shard = Shard(number, 2)
        (tmp_path / f"{number}.json").write_text(json_report.render(part, Path()))
    merged = merge([str(tmp_path / "1.json"), str(tmp_path / "2.json")])
    assert summary.render(merged, Path()) == summary.render(fleet(range(10)), Path())
    assert json.loads(json_report.render(merged, Path()))["touched"] == ["team-7.yaml"]


def test_a_pass_under_the_label_leads_with_what_was_loosened():
    page = in_sight(Run([suite("a")], [loosening("a", level="notice")], COMMIT))
    assert page.h2.text == "⚠️ kdeps-test passed: 1 loosened (allowed), 1 case passed"
    assert "removed git push" in page.table.text


def test_a_loosening_that_describes_no_edit_has_a_row_too():
    """The reports of the first release, which `merge` reads, describe none."""
    finding = Finding("notice", "removed-policy", 'the policy "a" is gone', Location("a.yaml"), gate="base")
    page = in_sight(Run([suite("b")], [finding], COMMIT))
    assert ("1 loosened (allowed)" in page.h2.text, 'the policy "a" is gone' in page.table.text) == (True, True)


def test_a_replaced_pattern_that_also_tightens_is_one_row():
    lost = loosening("a", new="git pull")
    gained = replace(lost.change, effect="tightens", witness="command: git pull", before="allow", after="deny")
    findings = [lost, lost._replace(level="notice", code="tightened", change=gained)]
    (row,) = in_sight(Run([suite("a")], findings, COMMIT)).select("tbody tr")
    assert ("deny → allow" in row.text, "allow → deny" in row.text) == (True, True)


def test_a_case_that_follows_its_policy_is_no_further_policy():
    edit = loosening("a")
    run = Run([suite("a")], [edit._replace(location=Location("a.tests.yaml", 3)), edit], COMMIT)
    run.suites[0].policy = "a.yaml"
    assert in_sight(run).select("tbody td")[-1].text == "aa.yaml:7"


def test_the_rule_that_almost_matched_is_annotated(project):
    files = {
        "p.yaml": policy_text({"files": {"deny": [".env*"]}}),
        "p.tests.yaml": cases_text(("read", "api/.env", "deny")),
    }
    done = project.write(files).command("run", GITHUB_ACTIONS="true")
    assert f"::error file=p.yaml,line={project.marked_line('p.yaml', '.env*')}," in done.stdout


def test_a_shared_case_that_fails_alike_in_many_policies_has_one_cause(project):
    files = {f"teams/{name}.yaml": policy_text({"mcp": {"ask": ["slack"]}}, name) for name in "abc"}
    files["all.tests.yaml"] = cases_text(("mcp", "slack/post", "deny"))
    files["kdeps-test.yaml"] = "version: 1\npolicies: {all.tests.yaml: {policy: teams/*.yaml}}\n"
    project.write(files).command("run", "--summary-file=summary.md")
    assert re.search(r"3 cases failed\*\* from one cause, .* and in 2 more policies", project.read("summary.md"))


def test_a_cause_is_told_once_and_its_line_is_annotated():
    cases = [*(broken(number, line=6) for number in range(40)), broken(40, line=9)]
    run = Run([suite("w", *cases, kind="workflow")])
    page = in_sight(run)
    assert page.h2.text == "❌ kdeps-test failed: 41 cases failed"
    assert (page.text.count("the fault on line 6"), page.text.count("the fault on line 9")) == (1, 1)
    assert "40 cases failed from one cause, at resource.yaml:6" in page.text
    assert len(annotated(run)) == 10
    assert annotated(run)[:4] == [
        "error workflow.yaml:100",
        "error resource.yaml:6",
        "error workflow.yaml:140",
        "error resource.yaml:9",
    ]


def test_warnings_on_untouched_files_are_folded_and_not_annotated():
    warnings = [Finding("warning", "cycle", f"about {file}", Location(file)) for file in ("old.yaml", "new.yaml")]
    run = Run([suite("a", findings=warnings)], base=COMMIT, touched=("new.yaml",))
    assert re.findall(r"about \S+", in_sight(run).text) == ["about new.yaml"]
    assert "about old.yaml" in page_of(run).text
    assert annotated(run) == ["warning new.yaml:1"]
    run.findings.append(Finding("error", "strict", "2 warnings", Location("a.yaml")))
    assert "about old.yaml" in in_sight(run).text


def test_a_quiet_run_is_a_few_lines():
    run = Run([suite(f"team-{number}") for number in range(30)], base=COMMIT, touched=())
    lines = [line for line in in_sight(run).text.splitlines() if line]
    assert lines == [
        "✅ kdeps-test passed: 30 cases",
        "Compared with 0123456, and found nothing loosened.",
        "30 suites",
    ]


def test_a_changed_prompt_is_a_diff():
    change = Change("informs", "workflow", "desk", "prompt of reply", "Be brief.\nBe kind.", "Be brief.\nBe rude.")
    page = in_sight(Run([suite("a")], [Finding("notice", "changed", "x", gate="base", change=change)], COMMIT))
    assert page.select_one("[lang=diff]").text.splitlines() == ["  Be brief.", "- Be kind.", "+ Be rude."]


def test_any_pattern_or_name_stays_text_in_the_table():
    pieces = [*"|\\`*_<>&[]()#~ !$:", "<b>", "</details>", "a@b.co", "www.b.co", "http://b.co", "&amp;", "x"]
    generator = random.Random(1)
    for _ in range(300):
        text = "".join(generator.choices(pieces, k=4)).strip().replace("##[", "") or "x"
        page = page_of(Run(findings=[loosening(f"n{text}n", old=text, witness=text)]))
        _, edit, example, place = page.select("tbody td")
        assert (edit.code.text, example.code.text, place.text.removesuffix(place.code.text)) == (
            text,
            text,
            f"n{text}n",
        )
        assert page.select("a, b, em, del, img") == []


def test_the_cut_leaves_no_fold_open():
    run = fleet(range(12))
    run.suites.append(suite("w", *(broken(number, line=number) for number in range(30)), kind="workflow"))
    for budget in range(400, 9000, 97):
        text = summary.render(run, Path(), budget)
        assert len(text.encode()) <= budget
        assert text.count("<details") == text.count("</details>")
