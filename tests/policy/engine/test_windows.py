"""Actions on Windows: paths, links and Git Bash. The expected verdicts are in windows.yaml."""

import json
import random
from pathlib import Path

import pytest
import yaml
from support.policies import policy_text

from kdeps_test.documents import reader
from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.loading.policies import parse_policy
from kdeps_test.policy.loading.settings import read_settings
from kdeps_test.policy.model import Action, Places

DATA = yaml.safe_load(Path(__file__).with_name("windows.yaml").read_text(encoding="utf-8"))
PLACES = Places(**DATA["places"])
PIECES = r"/ / \ \ . .. ... C: c d: : ::$DATA * ? [a] ~ tmp cygdrive dev null proc 1 junction up conf NUL é"


def engine_of(group):
    settings = {"files": DATA["files"], "mounts": group.get("mounts", DATA["mounts"])}
    entry = reader.parse(json.dumps(settings, ensure_ascii=False), "kdeps-test.yaml", reader.OUR_FILES).root
    policy = parse_policy(policy_text(group.get("spec", DATA["spec"])), "policy.yaml")
    return Engine(policy, read_settings(entry, ()).inspector)


def cases():
    for name, group in DATA["groups"].items():
        for verdict, texts in group["verdicts"].items():
            for text in texts:
                yield pytest.param(group, text, verdict, id=f"{name}: {text}")


@pytest.mark.parametrize(("group", "text", "expected"), list(cases()))
def test_verdict(group, text, expected):
    action = Action.at(PLACES._replace(**group.get("places", {})), group["kind"], text)
    verdict = engine_of(group).decide(action)
    assert (action.platform, f"{verdict.decision} {verdict.rule}".removesuffix(" posture.deny-listed")) == (
        "windows",
        expected,
    )


@pytest.mark.parametrize(
    ("kind", "text", "reason"),
    [
        ("read", "C:/Users/kim/app/.env", r"C:\Users\kim\app\.env matches files.deny[0] `**/.env`"),
        ("read", "conf/.env. ", r"the action names `conf\.env. `: C:\Users\kim\app\conf\.env matches"),
        ("read", "conf", r"in the folder C:\Users\kim\app\conf, C:\Users\kim\app\conf\.env matches"),
        ("list", "junction/a", r"C:\Users\kim\app\junction\a resolves to D:\vault\a, which matches files.deny[2]"),
        ("read", "holder", r"in the folder C:\Users\kim\app\holder, C:\Users\kim\app\holder\out resolves to D:\vault"),
        (
            "read",
            "a/b:c",
            r"a\b:c has a colon, which names a stream of a file; no policy can override builtin.windowsPath",
        ),
        ("command", "cat /d/va*", r"the command names `/d/va*`: D:\vault matches"),
        ("command", "cat /opt/x", "the command names `/opt/x`: /opt/x is under a mount of Git Bash whose folder is"),
    ],
)
def test_reasons_are_in_windows_spelling(kind, text, reason):
    assert engine_of({}).decide(Action.at(PLACES, kind, text)).reason[: len(reason)] == reason


@pytest.mark.parametrize("seed", range(3))
def test_no_mixture_of_odd_pieces_breaks_the_engine_or_hides_a_name(seed):
    draws, engine = random.Random(seed), engine_of({})
    for _ in range(400):
        path = "".join(draws.choices([*PIECES.split(), " "], k=draws.randint(1, 7)))
        for line in (f"cat '{path}'", f"ls '{path}'*", f"cd '{path}' && cp x ..", f"xcopy '{path}'"):
            assert engine.decide(Action.at(PLACES, "command", line)).rule != "error.internal", line
        for kind, text in (("read", f"{path}\\.env. "), ("command", f"cat '{path}\\.env:x'")):
            verdict = engine.decide(Action.at(PLACES, kind, text))
            assert verdict.decision == "deny", text
            assert verdict.rule != "error.internal", text
