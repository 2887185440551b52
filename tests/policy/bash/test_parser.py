"""The parser, against shfmt (which is built on the parser that CyberBoar uses) and against Bash."""

import json
import random
import re
import subprocess
from pathlib import Path

import pytest
from support.command import need, need_program
from support.shell_lines import damage, generate
from support.shell_outlines import Theirs, ours

from kdeps_test.policy.bash.syntax.parser import parse
from kdeps_test.policy.commands.analysis import Unparseable

INVALID = [
    "fi",
    "done",
    "then a",
    "}",
    "ls;;",
    ";",
    "a &;",
    "| a",
    "a |",
    "a &&",
    "a )",
    "( )",
    "{ }",
    "{ a }",
    "a (b)",
    "'a",
    '"a',
    "`a",
    "$(a",
    "${a",
    "$((1",
    "$'a",
    "@(a",
    "a >",
    "a > ;",
    "a <(b",
    "f()",
    "f(a) b",
    "a=(b",
    "a=(;)",
    "if a; then fi",
    "if a; fi",
    "while a; done",
    "for; do a; done",
    "for a b; do c; done",
    "case a in b c) esac",
    "case a",
    "[[ a",
    "[[ a b ]]",
    "[[ -f ]]",
    "[[ ( a ]]",
    "[[ a == b == c ]]",
    "a | ! b",
    ">f if a; then b; fi",
]
# Bash finds these faults only when it runs the line, or not at all.
INVALID_IN_THIS_DIALECT = [
    "${}",
    "${a b}",
    "${1a}",
    "${#a:-b}",
    "${a@Z}",
    "${a*}",
    "${(f)a}",
    "$((1 +))",
    "$((1 2))",
    "$((1 = 2))",
    "$((a ? b))",
    "$(())",
    "$((1++))",
    "((a) )",
    "let",
    "a[1] b",
    "a=(b) c",
    "export a-b=1",
    "export a >f b",
    "cat <<E",
    "cat <<E\nx\n E",
    "cat <<$a\nx\n$a",
    "! ! a",
    '(echo "a"#b)',
]


def shfmt(text):
    """The outline of the text, or None if shfmt refuses it."""
    done = subprocess.run([need_program("shfmt"), "-ln", "bash", "--to-json"], input=text.encode(), capture_output=True)
    return None if done.returncode else Theirs(text).statements(json.loads(done.stdout))


def bash_accepts(text):
    done = subprocess.run([need_program("bash"), "-O", "extglob", "-n"], input=text.encode(), capture_output=True)
    return not done.returncode and not done.stderr


def accepts(text):
    try:
        parse(text)
    except Unparseable:
        return False
    return True


def installed_scripts():
    """Without those that use what shfmt reads otherwise: an escape in backquotes, or a `#` that touches a quote."""
    folders = {Path(folder).resolve() for folder in ("/bin", "/usr/bin", "/usr/sbin")}
    for path in sorted(path for folder in folders for path in folder.iterdir()):
        try:
            if not path.is_symlink() and path.stat().st_size < 20_000:
                text = path.read_text()
                if re.match(r"#! ?\S*(/| )(ba)?sh\b", text) and not re.search(r'`[^`]*\\[^`]*`|"#', text):
                    yield text
        except (OSError, UnicodeDecodeError):
            continue


@pytest.mark.parametrize("seed", range(4))
def test_generated_lines_have_the_tree_that_shfmt_gives(seed):
    generator = random.Random(seed)
    text = "\n".join(generate(generator, depth=generator.randrange(5, 10)) for _ in range(60))
    assert ours(parse(text)) == shfmt(text)
    assert bash_accepts(text)


def test_installed_scripts_have_the_tree_that_shfmt_gives():
    scripts = need(list(installed_scripts())[::2][:30], "shell scripts in /usr/bin")
    outlines = [(text, outline) for text in scripts if (outline := shfmt(text)) is not None]
    assert len(outlines) > len(scripts) // 2
    for text, outline in outlines:
        assert ours(parse(text)) == outline, text[:200]


def test_damaged_lines_get_the_verdict_on_which_shfmt_and_bash_agree():
    generator = random.Random(0)
    verdicts = []
    for _ in range(250):
        text = damage(generator, generate(generator, depth=5))
        if (valid := shfmt(text) is not None) == bash_accepts(text):
            assert accepts(text) == valid, text
            verdicts.append(valid)
    assert min(verdicts.count(True), verdicts.count(False)) > 40


def test_invalid_lines_are_refused():
    assert [text for text in INVALID + INVALID_IN_THIS_DIALECT if accepts(text)] == []
    assert [text for text in INVALID if bash_accepts(text)] == []


@pytest.mark.parametrize(
    "text",
    [
        "cat <<E\n`rm x`\nE",
        "cat <<A <<-B; ls\n$a\nA\n\tb\n\tB\nid",
        "cat <<E | (a\nb)\nbody\nE",
        "cat <<E\n$(a\nE\n)\nx\\\nE\nE",
        "cat <<'E'F\n$(a)\nEF",
        "echo `echo \\`id\\``",
        "terra\\\nform app\\\nly",
        "fo\\\no=1 i\\\nf",
        "ls >out a b 2>&1 c",
        "echo a#b $ a$ '#' # c",
        "f() { a; } && b | c",
        "coproc a b; time; else",
        "[[ a =~ (b|c d)$x && ! ( -f e || f < g ) ]]",
        "echo ${a:-'}'} ${b/c/d/e} ${#} ${##} ${!} ${a: -1} ${a::2}",
    ],
)
def test_corners_have_the_tree_that_shfmt_gives(text):
    assert ours(parse(text)) == shfmt(text)


def test_a_carriage_return_before_a_new_line_is_dropped():
    assert parse("echo 'a\r\nb' \\\r\n c\r\n") == parse("echo 'a\nb' \\\n c\n")


def test_a_fault_is_told_by_its_place_and_without_the_text():
    with pytest.raises(Unparseable, match=r"^not valid Bash at 2:12: expected `'` before the end$"):
        parse("ls\necho 'token")


def test_text_that_is_not_utf8_is_refused():
    assert not accepts("echo \udcff")
