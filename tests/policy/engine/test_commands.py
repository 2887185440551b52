import pytest
from support.policies import PLACES, decide, memory_tree

from kdeps_test.policy.engine import inspector
from kdeps_test.policy.model import Action

CERTAIN, POSSIBLE, NONE = "deny commands.deny[0]", "ask commands.deny[0]", "allow posture.deny-listed"
UNCOVERED = "deny posture.allow-listed"


@pytest.mark.parametrize(
    ("pattern", "command", "verdict"),
    [
        ("nodes drain", "/opt/NODES Drain node", CERTAIN),
        ("nodes drain", 'nodes --context "$c" drain', CERTAIN),
        ("nodes drain", "nodes -v drain", CERTAIN),
        ("nodes drain", "nodes --context=c x drain", NONE),
        ("nodes drain", "nodes get drain", NONE),
        ("nodes drain", "echo nodes drain", NONE),
        ("nodes drain", "nice nodes drain", CERTAIN),
        ("nodes drain", 'nodes "$verb"', POSSIBLE),
        ("nodes drain", "$none nodes drain", POSSIBLE),
        ("nodes drain", "$all", POSSIBLE),
        ("nodes drain", '"$one"', NONE),
        ("nodes drain", "nodes drain $rest", CERTAIN),
        ("nodes drain", "nodes dr*", POSSIBLE),
        ("nodes drain", "nodes get*", NONE),
        ("nodes dr*", "nodes get*", POSSIBLE),
        ("tool --force", "tool a b --force", CERTAIN),
        ("tool --force", "tool a -- --force", NONE),
        ("tool --force", "tool -x -- --force", CERTAIN),
        ("tool --force*", "tool a --force", NONE),
        ("tool -rf", "tool a -F -vr", CERTAIN),
        ("tool -rf", "tool -r a -f", NONE),
        ("tool -rf /", "tool -fr -v /", CERTAIN),
        ("tool -r -f", "tool -rf", NONE),
        ("tool '*'", "tool a", NONE),
        ("tool /x/*", "tool /x/a/b", CERTAIN),
        ("ls ~", "ls ~", NONE),
        ("fetch | unpack", "fetch a | tee b | nice unpack", CERTAIN),
        ("fetch | unpack", "unpack | fetch", NONE),
        ("fetch | unpack", "fetch; unpack", NONE),
        ("fetch | unpack", 'fetch | "$x"', POSSIBLE),
        ("a | b | c", "a | b; b | c", NONE),
    ],
)
def test_loose_matching(pattern, command, verdict):
    assert decide({"commands": {"deny": [pattern]}}, "command", command) == verdict


def test_analyses_are_remembered_until_they_grow_large(monkeypatch):
    monkeypatch.setattr(inspector, "_REMEMBERED_WORDS", 100)
    analysis = inspector.Inspector(memory_tree({})).analysis
    small, large, other = (Action("command", text, **PLACES) for text in ("ls", "ls {1..100}", "pwd"))
    first = analysis(small)
    analysis(large)
    assert analysis(small) is first
    analysis(other)
    assert analysis(small) is not first


def test_a_very_long_run_of_options():
    assert decide({"commands": {"deny": ["tool -rf x"]}}, "command", "tool " + "-r " * 20_000 + "-f x") == CERTAIN


RESTRICTED = {
    "commands": {
        "allow": ["make", "cat", "echo", "git status"],
        "ask": ["helm upgrade"],
        "deny": ["make deploy", "echo hi"],
    },
    "files": {"deny": ["**/.env", "vault/**"], "ask": ["review"]},
}


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("cat a | make", "allow commands.allow[1]"),
        ("MAKE", UNCOVERED),
        ("nice make", UNCOVERED),
        ('git "$x"', UNCOVERED),
        ("HELM upgrade", "ask commands.ask[0]"),
        ("helm -n x upgrade", UNCOVERED),
        ("cat .env; make deploy", "deny commands.deny[0]"),
        ("sh -c 'cat vault/a .env'", "deny files.deny[1]"),
        ("sh -c make", "deny commands.denyInterpreters"),
        ("cat review; echo $word", "ask commands.deny[1]"),
        ("helm upgrade review", "ask files.ask[0]"),
        ("echo .env", "deny files.deny[0]"),
        ('cat "$x"', "ask files.deny[0]"),
        ("a=1 # note", "allow builtin.noCommand"),
        ("> .env", "deny files.deny[0]"),
        ("cat <<<$(($1))", "ask commands.hiddenCode"),
        ("if", "deny error.unparseable"),
        ("#" * 65_537, "deny error.commandTooLarge"),
        ("make;" * 257, "deny error.tooComplex"),
    ],
    ids=lambda value: value[:40],
)
def test_order_of_checks(command, verdict):
    assert decide(RESTRICTED, "command", command) == verdict


@pytest.mark.parametrize(
    ("files", "command", "verdict"),
    [
        ({}, 'cat "$x"', NONE),
        ({"ask": ["a"]}, 'cat "$x"', "ask files.ask[0]"),
        ({"allow": ["**"], "deny": ["a"]}, 'cat "$x"', UNCOVERED),
        ({"allow": ["**"]}, "echo /etc/passwd", NONE),
        ({"allow": ["**"]}, "make > /dev/null", UNCOVERED),
        ({"allow": ["a"], "deny": ["b"]}, "cat c b", "deny files.deny[0]"),
        ({"deny": ["x", "**/k/id"]}, 'cd "$d"; cat ../a/../k/ID', "deny files.deny[1]"),
        ({"deny": ["x", "/**/id"]}, 'cd "$d"; cat id', "deny files.deny[1]"),
        ({"deny": ["x", "~/**/id"]}, 'cd "$d"; cat id', "ask files.deny[0]"),
        ({}, 'cat "/proc/$p/environ"', "deny builtin.procfs"),
        ({}, 'cat "$root/proc/self/environ"', "deny builtin.procfs"),
        ({}, 'cat "/dev/$x"', "deny builtin.devfd"),
        ({}, 'cat "$x/dev/stdin"', "deny builtin.devfd"),
        ({}, 'cat "/dev/tty$x"', NONE),
    ],
)
def test_references(files, command, verdict):
    assert decide({"files": files}, "command", command) == verdict


def test_git_reaches_its_whole_work_tree():
    spec, tree = {"files": {"deny": ["/work"]}}, memory_tree({"/work/.git": "file", "/work/repo": "folder"})
    assert decide(spec, "command", "git stash", tree) == "deny files.deny[0]"
    assert decide(spec, "command", "git stash") == NONE


def test_foreign_code_when_interpreters_are_let_through():
    def judged(**lists):
        return decide({"commands": {"denyInterpreters": False, **lists}}, "command", "python3 -c pass")

    assert judged() == judged(deny=["a | b"]) == NONE
    assert judged(deny=["rm -rf"]) == POSSIBLE
    assert judged(allow=["*"]) == UNCOVERED


@pytest.mark.parametrize(
    ("call", "verdict"),
    [
        ("Hub/DELETE_x", "deny mcp.deny[0]"),
        ("hub/merge", "ask mcp.ask[0]"),
        ("hub/read", "allow mcp.allow[0]"),
        ("Hub/read", UNCOVERED),
        ("a_b/c", UNCOVERED),
        ("{x,y}/z", "allow mcp.allow[2]"),
        ("hub/", "deny error.invalidAction"),
    ],
)
def test_mcp(call, verdict):
    rules = {"deny": ["hub/delete_*"], "ask": ["*/merge"], "allow": ["hub", "a.b", "{x,y}"]}
    assert decide({"mcp": rules}, "mcp", call, cwd="", workspace="/") == verdict
    assert decide({"defaults": {"posture": "allow-listed"}}, "mcp", "a/b") == UNCOVERED
