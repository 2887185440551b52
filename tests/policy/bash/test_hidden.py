"""Places where the shell may execute the content of a variable."""

from pathlib import Path

import pytest
import yaml
from support.shell_analysis import analysis_of

LINES = yaml.safe_load(Path(__file__).with_name("hidden.yaml").read_text())


@pytest.mark.parametrize("line", LINES["hidden"])
def test_hidden_evaluation(line):
    assert analysis_of(line).hidden_evaluations


@pytest.mark.parametrize("line", LINES["harmless"])
def test_no_hidden_evaluation(line):
    assert analysis_of(line).hidden_evaluations == ()


@pytest.mark.parametrize("value", ["'a[$(b)]'", '"a[\\`b\\`]"', "a\\[\\$\\(b\\)\\]", "$'\\x24(b)'"])
def test_with_a_quoted_substitution_it_is_also_inline_code(value):
    found = analysis_of(f"x={value}; ((x)); ((x))")
    assert found.hidden_evaluations == (("arithmetic on a run-time value", "x"),) * 2
    assert found.inline_code == (("arithmetic on a run-time value", False),)
    assert found.commands == ()


def test_a_real_substitution_does_not_make_it_inline_code():
    assert analysis_of("x=$(b); ((x))").inline_code == ()
