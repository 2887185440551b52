"""Each file in answers/ lists actions, in order, with what kdeps v2.15.1 gave for them. To add a case, add a step."""

import json
import os
from pathlib import Path

import pytest
import yaml
from support.command import write
from support.probes import play, upstream

SERVERS = {"postgres": "postgres", "mysql": "mariadb"}
TABLES = [
    pytest.param(path, id=path.stem, marks=[pytest.mark.real_parts] if path.stem in SERVERS else [])
    for path in sorted(Path(__file__).with_name("answers").glob("*.yaml"))
]


@pytest.fixture(autouse=True)
def usual_umask():
    previous = os.umask(0o022)
    yield
    os.umask(previous)


def as_json(step):
    """To Python, true equals 1."""
    return json.dumps(step, sort_keys=True, default=str)


@pytest.mark.parametrize("path", TABLES)
def test_actions_answer_as_in_kdeps(path, tmp_path, request):
    text = path.read_text(encoding="utf-8").replace("@ROOT@", str(tmp_path.resolve()))
    if path.stem in SERVERS:
        text = text.replace("@DATABASE@", request.getfixturevalue(SERVERS[path.stem]))
    with upstream(yaml.load(text, yaml.CSafeLoader).get("upstream", {})) as (address, calls):
        table = yaml.load(text.replace("@STUB@", address), yaml.CSafeLoader)
        write(tmp_path, {name: content.encode() for name, content in table.get("files", {}).items()})
        played = play(tmp_path, table["steps"], calls=calls, TZ="UTC", **table.get("env", {}))
    pairs = zip(map(as_json, played), map(as_json, table["steps"]), strict=True)
    assert [(got, wanted) for got, wanted in pairs if got != wanted] == []
