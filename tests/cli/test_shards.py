import json
import re

import pytest
from support.command import kdeps_test, run_report, write
from support.projects import FAILING_POLICY, PASSING_POLICY, POLICY, shell_case, shell_workflow, under, workflow


@pytest.fixture(scope="module")
def monorepo(tmp_path_factory):
    root = tmp_path_factory.mktemp("monorepo")
    for number in range(4):
        write(root, {f"w{number}/workflow.yaml": workflow(), **under(f"p{number}", PASSING_POLICY)})
        write(root, {f"p{number}/baseline.yaml": POLICY.replace("name: baseline", f"name: p{number}")})
    for shard in (1, 2, 3):
        assert kdeps_test(root, "run", "--shard", f"{shard}/3", "--json-file", f"{shard}.json").returncode == 0
    return root


def without_times(report):
    return re.sub(r'"(seconds|started)": [\d.e-]+', "", json.dumps(report))


def test_merged_shards_are_the_whole_run(monorepo):
    done = kdeps_test(
        monorepo, "merge", "3.json", "1.json", "2.json", "--json-file", "all.json", "--junit-file", "all.xml"
    )
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "8 passed, 0 failed")
    assert without_times(json.loads((monorepo / "all.json").read_text())) == without_times(run_report(monorepo)[1])
    assert (monorepo / "all.xml").read_text().count("<testcase ") == 8


@pytest.mark.parametrize(
    ("reports", "said"),
    [
        (["1.json", "3.json"], "shard 2/3 is missing"),
        (["1.json", "2.json", "2.json", "3.json"], "shard 2/3 is given 2 times"),
        (["1.json", "2.json", "3.json", "gone.json"], "no such file"),
        (["1.json", "2.json", "3.json", "w0/workflow.yaml"], "the report is not JSON"),
    ],
)
def test_merge_is_red_unless_each_shard_is_there_once(monorepo, reports, said):
    done = kdeps_test(monorepo, "merge", *reports)
    assert done.returncode == 1
    assert said in done.stdout


def test_a_failure_survives_the_merge_whole_and_an_empty_share_passes(tmp_path):
    write(tmp_path, FAILING_POLICY)
    codes = [kdeps_test(tmp_path, "run", "--shard", f"{n}/2", "--json-file", f"{n}.json").returncode for n in (1, 2)]
    assert sorted(codes) == [0, 1]
    assert kdeps_test(tmp_path, "merge", "1.json", "2.json", "--json-file", "all.json").returncode == 1
    assert without_times(json.loads((tmp_path / "all.json").read_text())) == without_times(run_report(tmp_path)[1])
    write(tmp_path, {"kdeps-test.yaml": f"shard: {codes.index(0) + 1}/2"})
    assert run_report(tmp_path)[1]["exitReasons"] == ["no-cases"]


def test_a_shard_of_nothing_at_all_is_red(tmp_path):
    assert run_report(tmp_path, "--shard", "1/2")[1]["exitReasons"] == ["no-cases"]


def test_a_share_does_not_move_when_suites_are_added(tmp_path):
    def share():
        return {suite["file"] for suite in run_report(tmp_path, "--shard", "1/2")[1]["suites"]}

    for name in "bdfhjl":
        write(tmp_path, under(name, PASSING_POLICY))
    before = share()
    for name in "acegik":
        write(tmp_path, under(name, PASSING_POLICY))
    assert before == {file for file in share() if file[0] in "bdfhjl"}
    assert 0 < len(before) < 6


def test_suites_run_side_by_side_but_show_in_order(tmp_path):
    waits = shell_case("waits", "until test -e ../flag; do sleep 0.02; done; sleep 0.2", timeout="20s")
    write(tmp_path, {"a/workflow.yaml": shell_workflow(waits)})
    write(tmp_path, {"b/workflow.yaml": shell_workflow(shell_case("signals", "touch ../flag"))})
    outputs = [kdeps_test(tmp_path, "run", "--edition", "v2.15", "--jobs", jobs) for jobs in (2, 1)]
    assert [done.returncode for done in outputs] == [0, 0]
    side_by_side, in_turn = (re.sub(r" \([\d.]+s\)", "", done.stdout) for done in outputs)
    assert side_by_side == in_turn
    assert side_by_side.index("waits") < side_by_side.index("signals")
