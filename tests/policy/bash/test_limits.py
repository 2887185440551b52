"""Every limit, on both of its sides; and lines built to exhaust time or memory."""

import contextlib
import random
import sys

import pytest
from support.shell_analysis import analysis_of, commands
from support.shell_lines import damage, generate

from kdeps_test.policy.bash.secret_texts import secret_texts
from kdeps_test.policy.commands.analysis import OverBudget, Refusal, TooComplex, TooLarge, Unparseable
from kdeps_test.policy.platforms.filesystem import MemoryTree

DOUBLING = "v0='a=;';" + "".join(f'v{number + 1}="$v{number}$v{number}";' for number in range(60))

LIMITS = {
    "bytes": (lambda count: "#" + "é" * 100 + "a" * (count - 201), 65_536, TooLarge),
    "scripts": (lambda count: "eval " * count + "a", 8, TooComplex),
    "commands": (lambda count: "sh -c 'a; b';" + "c;" * (count - 3), 256, TooComplex),
    "wrappers": (lambda count: "nice " * count + "a", 16, TooComplex),
    "wrappers and git": (lambda count: "nice " * (count - 1) + "git -p log", 16, TooComplex),
    "side commands": (lambda count: "find -exec " * count + "a", 16, TooComplex),
    "nesting": (lambda count: "( " * (count - 1) + "a" + " )" * (count - 1), 1000, OverBudget),
}


@pytest.fixture
def recursion_limit():
    before = sys.getrecursionlimit()
    yield sys.setrecursionlimit
    sys.setrecursionlimit(before)


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_reached_and_not_passed(name, recursion_limit):
    recursion_limit(20_000)
    line, limit, refusal = LIMITS[name]
    analysis_of(line(limit))
    with pytest.raises(refusal, match=f"{limit:,}|{limit}"):
        analysis_of(line(limit + 1))


def test_a_shallow_stack_is_a_refusal_too(recursion_limit):
    recursion_limit(1000)
    for read in (analysis_of, secret_texts):
        with pytest.raises(OverBudget, match="too deeply"):
            read("x=$(" * 500 + ")" * 500)


def test_deep_nesting_does_not_copy_the_text_at_every_level(recursion_limit):
    recursion_limit(20_000)
    found = analysis_of("a $(" * 250 + "b " + "c" * 60_000 + ")" * 250)
    assert found.commands[-1].layers[0][1].text == "c" * 60_000
    assert sum(len(command.source) for command in found.commands) < 20 * 65_536


def test_a_fault_in_nested_code_names_its_host():
    with pytest.raises(Unparseable, match="the code given to bash -c is not valid Bash at 1:1"):
        analysis_of("bash -c fi")


def test_braces_give_up_to_16384_words():
    assert len(analysis_of("echo {1..128}{1..128}").commands[0].layers[0]) == 16_385
    assert commands("echo {1..128}{1..129}") == "echo [*]"


def test_only_eight_unknown_words_are_candidates():
    assert len(analysis_of("npx " + "$x " * 20 + "a").commands[0].layers) == 1 + 8 + 1 + 1


def test_only_sixteen_readings_of_ssh_are_followed():
    assert len(analysis_of("ssh " + "$x " * 20 + "a $y").inline_code) == 16


@pytest.mark.parametrize(
    "line",
    [DOUBLING, "cat " + "@" * 65_000, "cat {1..9999}" + "x" * 60_000, "cat " + "{" * 30_000 + "}" * 30_000],
    ids=["variables", "embedded paths", "long braces", "nested braces"],
)
def test_a_line_that_expands_without_bound_is_refused(line):
    with pytest.raises(OverBudget, match="3,000,000 steps"):
        analysis_of(line)


def test_so_is_one_whose_words_are_parsed_again_and_again():
    with pytest.raises(OverBudget, match="1,500,000 steps"):
        secret_texts("v='#" + "a" * 50_000 + "\"'; x" + " $v" * 10)


def test_nested_loops_that_move_do_not_multiply_the_work():
    line = "".join(f"cd /{number} && while a; do " for number in range(30)) + "cd b; done; " * 30
    assert len(analysis_of(line).commands) == 90


def test_a_glob_with_many_stars_does_not_backtrack():
    tree = MemoryTree()
    tree.add("/repo/" + "a" * 200, "file")
    assert analysis_of("cat " + "*a" * 50 + "b", tree).references[0].path.endswith("*ab")


def test_any_text_gives_findings_or_a_refusal():
    generator = random.Random(0)
    analysed = 0
    for _ in range(600):
        line = damage(generator, generate(generator, depth=7))
        with contextlib.suppress(Refusal):
            secret_texts(line)
            assert all(layer for command in analysis_of(line).commands for layer in command.layers), line
            analysed += 1
    assert analysed > 200
