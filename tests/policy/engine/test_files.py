"""Each tree is judged twice, built on disk and in memory, and both must give the stated verdict."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.policies import PLACES, decide, engine_for, memory_tree

from kdeps_test.policy.engine import scans
from kdeps_test.policy.globs.paths import PathPattern
from kdeps_test.policy.model import Action
from kdeps_test.policy.platforms.filesystem import Disk

TREE = {
    "home/.ssh/id": "file",
    "outside/deep/note": "file",
    "repo/notes.txt": "file",
    "repo/src/main.py": "file",
    "repo/conf/a/ask.yml": "file",
    "repo/conf/z/.env": "file",
    "repo/review/ask.yml": "file",
    "repo/key": "-> ../home/.ssh/id",
    "repo/dangling": "-> ../home/.ssh/new",
    "repo/deep": "-> ../outside/deep",
    "repo/loop": "-> loop",
    "repo/input": "-> /dev/stdin",
    "repo/leaky/out": "-> ../../outside/deep",
    "repo/cyclic/a/up": "-> ..",
    "repo/broken/.env": "file",
    "repo/broken/z": "-> ../loop",
    "repo/rooted/all": "-> /",
    "alias": "-> repo",
}
RULES = {"deny": ["**/.env", "~/.ssh/**"], "ask": ["**/ask.yml"]}
OPEN = "allow posture.deny-listed"
UNCOVERED = "deny posture.allow-listed"


def build(root, tree):
    for name, what in tree.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if what.startswith("-> "):
            path.symlink_to(what[3:])
        else:
            path.touch() if what == "file" else path.mkdir(exist_ok=True)
    return Disk(), memory_tree({f"{root}/{name}": what for name, what in tree.items()})


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    root = tmp_path_factory.mktemp("tree").resolve()
    filesystems = build(root, TREE)

    def judge(files, kind, text, workspace="repo"):
        places = {"cwd": f"{root}/{workspace}", "home": f"{root}/home", "workspace": f"{root}/{workspace}"}
        on_disk, in_memory = (decide({"files": files}, kind, text, system, **places) for system in filesystems)
        assert on_disk == in_memory
        return on_disk

    return judge


@pytest.mark.parametrize(
    ("extra", "kind", "text", "verdict"),
    [
        ({}, "read", "src", OPEN),
        ({}, "write", "x/../.E\u200bNV", "deny files.deny[0]"),
        ({}, "list", "~/.ssh", "deny files.deny[1]"),
        ({}, "read", "key", "deny files.deny[1]"),
        ({}, "write", "dangling", "deny files.deny[1]"),
        ({}, "read", "deep/../../home/.ssh/id", "deny files.deny[1]"),
        ({}, "read", "missing/../key", "deny files.deny[1]"),
        ({}, "read", "loop", "deny error.unresolvablePath"),
        ({}, "read", "notes.txt/x", "deny error.unresolvablePath"),
        ({}, "read", "n" * 5000, OPEN),
        ({}, "read", "input", "deny builtin.devfd"),
        ({}, "list", "conf", OPEN),
        ({}, "read", "conf", "deny files.deny[0]"),
        ({}, "read", "review", "ask files.ask[0]"),
        ({"containing": "ask"}, "read", "conf", "ask files.deny[0]"),
        ({"containing": "ignore"}, "read", "conf", OPEN),
        ({}, "read", "cyclic", "deny files.containing"),
        ({"containing": "ignore"}, "read", "cyclic", OPEN),
        ({"deny": [], "ask": []}, "read", "cyclic", OPEN),
        ({}, "read", "broken", "deny files.deny[0]"),
        ({"containing": "ask"}, "read", "broken", "deny files.containing"),
        ({"containing": "ignore"}, "read", "rooted", "deny builtin.procfs"),
        ({"allow": ["x", "src/**"]}, "read", "src", "allow files.allow[1]"),
        ({"allow": ["src/**"]}, "write", "SRC2/../Src2", UNCOVERED),
        ({"allow": ["src"]}, "read", "src", UNCOVERED),
        ({"allow": ["x"], "containing": "ask"}, "read", "src", "ask posture.allow-listed"),
        ({"allow": ["x"]}, "read", "review/ask.yml", "ask files.ask[0]"),
        ({"allow": ["**"]}, "read", "deep/note", UNCOVERED),
        ({"allow": ["**"]}, "read", "leaky", UNCOVERED),
        ({"allow": ["**", "**/outside/**"]}, "read", "deep/note", "allow files.allow[1]"),
        ({"ask": ["conf"]}, "read", "conf", "deny files.deny[0]"),
        ({"deny": ["leaky/out/note"]}, "read", "leaky", "deny files.deny[0]"),
        ({"deny": ["~"]}, "list", "~", "deny files.deny[0]"),
        ({"deny": ["*.py"]}, "read", "src/main.py", OPEN),
        ({}, "command", "cat conf/*/.e*", "deny files.deny[0]"),
        ({}, "command", "grep -r x review", "ask files.ask[0]"),
        ({}, "command", "ls conf", OPEN),
    ],
)
def test_path(judged, extra, kind, text, verdict):
    assert judged(RULES | extra, kind, text) == verdict


def test_a_workspace_behind_a_link_anchors_both_of_its_forms(judged):
    assert judged({"allow": ["src/**"]}, "read", "src/main.py", workspace="alias") == "allow files.allow[0]"
    assert judged({"deny": ["src/**"]}, "read", "../repo/src", workspace="alias") == "deny files.deny[0]"


def test_random_trees_look_the_same_on_disk_and_in_memory(tmp_path):
    def answer(call, *arguments):
        try:
            return call(*arguments)
        except OSError as error:
            return error.errno

    chance = random.Random(3)
    verdicts = set()
    for number in range(25):
        root = tmp_path.resolve() / str(number) / "x/x/x/x/x/x/x/x"  # deep enough that no `..` leaves the tree
        kinds = ["file", "folder", "-> a", "-> ../b", "-> ../c/a", "-> ..", f"-> {root}/a", "-> none"]
        tree = {f"{folder}/{name}": chance.choice(kinds) for folder in "abc" for name in "abc"}
        disk, memory = build(root, tree)
        engines = [engine_for({"files": {"deny": ["b/c"], "ask": ["c/*"]}}, system) for system in (disk, memory)]
        for _ in range(30):
            path = os.path.join(
                root, *chance.choices(["a", "b", "c", "a", "b", "c", "..", "."], k=chance.randint(1, 4))
            )
            for follow in (False, True):
                assert answer(disk.kind, path, follow) == answer(memory.kind, path, follow), (tree, path)
            assert answer(disk.entries, path) == answer(memory.entries, path), (tree, path)
            assert answer(disk.read_link, path) == answer(memory.read_link, path), (tree, path)
            on_disk, in_memory = (e.decide(Action("read", path, str(root), "/home/dev", str(root))) for e in engines)
            assert on_disk[:3] == in_memory[:3]
            verdicts.add(on_disk.rule)
    assert verdicts >= {"files.deny[0]", "files.ask[0]", "files.containing", "error.unresolvablePath"}


@pytest.mark.parametrize(
    ("kind", "path", "verdict"),
    [
        ("read", "/PROC/self", "deny builtin.procfs"),
        ("list", "/proc/12", "deny builtin.procfs"),
        ("read", "//proc/sys/x", "deny builtin.procfs"),
        ("read", "/proc", "deny builtin.procfs"),
        ("read", "/", "deny builtin.procfs"),
        ("read", "/dev", "deny builtin.devfd"),
        ("write", "/dev/fd/3", "deny builtin.devfd"),
        ("list", "/proc", "allow files.allow[0]"),
        ("read", "/proc/meminfo", "allow files.allow[0]"),
        ("write", "/dev/null", "allow files.allow[0]"),
    ],
)
def test_built_in_protections(kind, path, verdict):
    assert decide({"files": {"allow": ["/**"]}}, kind, path) == verdict


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("a\0", {}),
        ("~root/x", {}),
        ("a", {"home": ""}),
        ("a", {"cwd": "C:/x"}),
        ("a", {"workspace": "/"}),
        ("a", {"workspace": "/HOME"}),
        ("a", {"workspace": "/link"}),
        ("a", {"home": "/file/x"}),
    ],
)
def test_invalid_action(text, places):
    tree = memory_tree({"/link": "-> /home/dev", "/file": "file"})
    assert decide({}, "read", text, tree, **places) == "deny error.invalidAction"


def test_glob_characters_in_an_anchor_are_literal_and_home_may_be_the_root():
    assert decide({"files": {"deny": ["a"]}}, "read", "/w/[x]/a", workspace="/w/[x]") == "deny files.deny[0]"
    assert decide({"files": {"deny": ["a"]}}, "read", "/w/x/a", workspace="/w/[x]") == OPEN
    assert decide({"files": {"deny": ["~/etc/*"]}}, "read", "/etc/a", home="/") == "deny files.deny[0]"


def test_limit_of_symlinks():
    tree = memory_tree({f"/l{number}": f"-> l{number + 1}" for number in range(41)})
    assert [decide({}, "read", path, tree) for path in ("/l1", "/l0")] == [OPEN, "deny error.unresolvablePath"]


def test_limit_of_scanned_entries():
    tree = memory_tree({f"/work/repo/{half}/{n}": "file" for half in "ab" for n in range(24_999)})
    assert scans.MAX_SCANNED_ENTRIES == 2 + 2 * 24_999
    assert decide({}, "read", ".", tree) == OPEN
    tree.add("/work/repo/c", "file")
    assert decide({}, "read", ".", tree) == "deny files.containing"


def test_a_scan_tries_a_rule_with_braces_only_on_likely_entries(monkeypatch):
    """To try each on every entry would take a large folder over the time limit."""
    tried, real = [], PathPattern.matches_loosely
    monkeypatch.setattr(PathPattern, "matches_loosely", lambda self, *forms: tried.append(self) or real(self, *forms))
    tree = memory_tree({f"/work/repo/lib/{name}": "file" for name in ("a.js", "b.js", "c.keymap", "d.PEM")})
    spec = {"files": {"deny": ["**/*.{crt,p12}", "**/*.{key,pem}"]}}
    assert decide(spec, "read", ".", tree) == "deny files.deny[1]"
    assert [pattern.text for pattern in tried] == ["**/*.{key,pem}"] * 2


def test_an_evaluation_that_is_too_slow_or_breaks_is_a_denial_that_says_so():
    class Endless:
        """Each folder holds another, and takes a while to read."""

        def kind(self, path, follow=False):
            return "folder"

        def entries(self, path, limit=None):
            time.sleep(0.01)
            return [("a", "folder")]

    action = Action("read", "a", **PLACES)
    with ThreadPoolExecutor() as pool:  # where no signal would arrive
        assert pool.submit(engine_for({}, Endless()).decide, action, seconds=0.05).result().rule == "error.deadline"
    assert engine_for({}, type("Broken", (), {"kind": lambda *_: 1 / 0})()).decide(action).rule == "error.internal"
