"""The example with a judge passes from its recordings, and only as long as they fit."""

import shutil

from support.command import REPOSITORY, cases_of


def test_the_judge_is_replayed_until_its_criteria_change(project):
    shutil.copytree(REPOSITORY / "examples/help-desk", project.root, dirs_exist_ok=True)
    done, report = project.run("--strict", OPENAI_API_KEY=None)
    assert done.returncode == 0, done.stdout
    assert [review["verdict"] for review in cases_of(report)[0]["reviews"]] == ["approved"]

    done, _ = project.write(project.read("workflow.yaml").replace("apologises", "offers a refund")).run()
    assert done.returncode == 1
    assert "there is no recording" in done.stdout
