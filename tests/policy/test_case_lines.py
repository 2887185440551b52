"""A suggested case reads back as the action that it was written for."""

import random

import yaml

from kdeps_test.policy.cases.case_lines import case_lines
from kdeps_test.policy.cases.checking import load_trials
from kdeps_test.policy.compare.everyday import usual_action

PIECES = [
    *" \t\n\r'\"\\#:,[]{}&*!|>%@`?-~=\x1b\x7f\x85\xa0\u2028\ufeff\U0001f600é",
    "a",
    "1e3",
    "0o7",
    "null",
    "y",
    "<<",
]


def test_any_text_round_trips_in_two_lines(tmp_path):
    chance = random.Random(1)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(1, 4))) for _ in range(600)]
    texts = [text for text in texts if text.strip()] + ["word " * 100, "2026-01-02", ".inf", "1_000"]
    cases = [case_lines(f"case {n}", usual_action("command", text), "deny") for n, text in enumerate(texts)]
    assert max(len(case.splitlines()) for case in cases) == 2
    file = tmp_path / "cases.yaml"
    file.write_text("tests:\n" + "".join(cases), encoding="utf-8")
    assert [trial.action.text for trial in load_trials(file, None)] == texts
    assert [case["action"]["command"] for case in yaml.safe_load(file.read_bytes())["tests"]] == texts
