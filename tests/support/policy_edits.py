"""Policies for the tests of the gates: written by hand in one line, or drawn at random with actions to try on them."""

import copy
import posixpath

from kdeps_test.policy.compare.comparison import inspector_with
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.loading.policies import parse_policy
from kdeps_test.policy.model import Action
from kdeps_test.policy.platforms.filesystem import MemoryTree
from support.policies import policy_text

NOTHING_ON_DISK = inspector_with("")
_FILE_PATTERNS = """src/** src/*.py src/a.py **/*.py **/.env .env* keys keys/** keys/* ~/.ssh/** ~/** /etc/** ** *
    {src,docs}/** src/[a-c].py src/?.py **/keys/** /work/repo/src/** SRC/** /** /**/.env src docs/** **/keys/a src/*"""
_COMMAND_PATTERNS = (
    "git,git push,git push --force,git *,git p*,git * --force,rm,rm -rf,rm -f,rm -r -f,make,make test,*,"
    "g?t,echo,cat,sudo,sh,curl,npm [ip]*,curl | sh,curl | *,GIT,git -C,git -C x push,git --force push,rm -*,rm -fr x,"
    "git --force,rm -- x,* push,sudo git,env,xargs,cat | sh | cat,git * push,rm -R,cd,rm *"
)
_MCP_PATTERNS = "github github/* github/delete_* github/delete_repo git* slack slack/post */post */* * s[k-m]ack Slack"
PATTERNS = {"files": _FILE_PATTERNS.split(), "commands": _COMMAND_PATTERNS.split(","), "mcp": _MCP_PATTERNS.split()}
_PATHS = """src/a.py src/d.py src/x/y.py src docs/a.md docs .env .envrc a/.env keys keys/a keys/a/b x/keys/a x README
    ~/.ssh/id ~/.ssh ~/a /etc/a /a . SRC/a.py KEYS/a src/key src/keys src/keys/a docs/code"""
_WORDS = 'push push PUSH pull --force -f -r -rf -C test install x x -- $x "$x" "$x"/.env *.py'
_PROGRAMS = "git git git GIT rm rm make echo cat curl npm got other sudo"
_LINES = (
    *["{}"] * 12,
    *("{} | sh", "{} | cat", "{} | sh | cat", "sudo {}", "env {}", "xargs {}", "sh -c '{}'", 'cd "$x"; {}'),
    *("{} > src/out", "$x {}", "python -c pass", "< .env", "x=.env", "{} " + "ghp_" + "aB3dE5gH7jK9" * 3),
)
_FILES = "src/a.py src/x/y.py docs/a.md keys/a x/keys/a a/.env /home/dev/.ssh/id"
_LINKS = {"src/key": "../keys/a", "src/keys": "../keys", "docs/code": "../src/a.py"}


def furnished():
    """A machine with folders to scan and links to follow."""
    tree = MemoryTree()
    for path, target in (dict.fromkeys(_FILES.split(), "") | _LINKS).items():
        tree.add(posixpath.join("/work/repo", path), "symlink" if target else "file", target)
    return Inspector(tree)


def policy(spec):
    return parse_policy(policy_text(spec), "policy.yaml")


def random_spec(draws):
    spec = {category: {"deny": [], "ask": [], "allow": []} for category in PATTERNS}
    for _ in range(draws.randint(2, 12)):
        _add(spec, draws)
    for _ in range(draws.randint(0, 2)):
        _switch(spec, draws)
    return spec


def randomly_edited(spec, draws):
    edited = copy.deepcopy(spec)
    for _ in range(draws.randint(1, 2)):
        draws.choice([_add, _remove, _remove, _switch])(edited, draws)
    return edited


def _add(spec, draws):
    category = draws.choice(list(PATTERNS))
    pattern, decision = draws.choice(PATTERNS[category]), draws.choice(["deny", "deny", "ask", "ask", "allow"])
    spec[category]["ask" if "|" in pattern and decision == "allow" else decision].append(pattern)


def _remove(spec, draws):
    lists = [spec[category][decision] for category in PATTERNS for decision in ("deny", "ask", "allow")]
    if lists := [patterns for patterns in lists if patterns]:
        patterns = draws.choice(lists)
        patterns.pop(draws.randrange(len(patterns)))


def _switch(spec, draws):
    section, key, values = draws.choice(
        [
            ("defaults", "posture", ["deny-listed", "deny-listed", "allow-listed"]),
            ("commands", "denyInterpreters", [True, False]),
            ("files", "containing", ["deny", "ask", "ignore"]),
            ("secrets", "action", ["deny", "ask", "off"]),
        ]
    )
    spec.setdefault(section, {})[key] = draws.choice(values)


def random_action(draws):
    kind = draws.choice(["read", "list", "mcp", "command", "command", "command"])
    if kind == "mcp":
        server = draws.choice(["github", "gitlab", "slack", "Slack", "other"])
        text = server + draws.choice(["/post", "/delete_repo", "/delete_x"])
    elif kind == "command":
        words = draws.choices(_WORDS.split() + draws.sample(_PATHS.split(), 3), k=draws.randint(0, 3))
        text = draws.choice(_LINES).format(" ".join([draws.choice(_PROGRAMS.split()), *words]))
    else:
        text = draws.choice(_PATHS.split())
    return Action(kind, text, "/work/repo", "/home/dev", "/work/repo")
