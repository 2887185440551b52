"""Places where the shell may execute the content of a variable."""

import pytest
from support.shell_findings import findings

HIDDEN = [
    "declare a[i]=1",
    *[": ${x@P}", ": ${!x}", ": ${!a[@]}", ": $(($(a)))", ": $(('1'))", ": $(($1))", ": $(($$))", ": $((${x:-1}))"],
    *[": $((a[1]))", "x=$y; ((x))", "x=$y; z=x; let z", "x+=1; : ${a[x]}", "x=(1); a[x]=1", ": ${x:=1} ${y:x}"],
    *["for x in {1..3}; do ((x)); done", "for x; do [[ x -gt 1 ]]; done", "x=1-; test 1 -eq $x", '[ "$n" -gt 0 ]'],
    *["f() { :; }; ((x))", "export y; ((x))", "read y; for ((; x; )); do :; done", "x=$(a); : $((1 + $((x))))"],
    *["[[ -v $x ]]", "test -v 'a[1]'", "printf -v 'a[1]' x", 'printf "total: $n"', "print -u 2 -$x", "unset -v $x"],
    *['read -r "$x"', "mapfile -t 'a[1]'", "nameref a", "integer a", "declare -ai a", "local -n a=b", 'export "$x"'],
    *["export 'a[1]=b'", "export A$x=1", "RANDOM=$x", "OPTIND=a ls", "sh -c ': ${!x}'"],
]
HARMLESS = [
    "declare a[0]=1 b[1+2]",
    'x=""; y=-; ((x + y))',
    *[": ${x@Q} ${!p*} ${!p@} ${a[@]} ${a[0]} ${x:1:2}", ": $((x + $y * $# - $?))", "x=-1; y=x; z=; ((x + y + z))"],
    *[
        "x=y; y=x; ((x))",
        "x=$((x + 1)); ((x++))",
        "for x in 1 a; do ((x)); done",
        "for ((i = 0; i < 3; i++)); do :; done",
    ],
    *["test $n -gt 0", "[[ -v x && $a == $b ]]", "printf -v x %s $y", "printf a$x", "printf -- $x", "unset x"],
    *['read -p "$prompt" x', "declare -a x=$y", "export A=$x B", "OPTIND=1", "x=$y; sh -c '((x))'", "'unset' $x"],
]


@pytest.mark.parametrize("line", HIDDEN)
def test_hidden_evaluation(line):
    assert findings(line).hidden_evaluations


@pytest.mark.parametrize("line", HARMLESS)
def test_no_hidden_evaluation(line):
    assert findings(line).hidden_evaluations == ()


@pytest.mark.parametrize("value", ["'a[$(b)]'", '"a[\\`b\\`]"', "a\\[\\$\\(b\\)\\]", "$'\\x24(b)'"])
def test_with_a_quoted_substitution_it_is_also_inline_code(value):
    found = findings(f"x={value}; ((x)); ((x))")
    assert found.hidden_evaluations == (("arithmetic on a run-time value", "x"),) * 2
    assert found.inline_code == (("arithmetic on a run-time value", False),)
    assert found.commands == ()


def test_a_real_substitution_does_not_make_it_inline_code():
    assert findings("x=$(b); ((x))").inline_code == ()
