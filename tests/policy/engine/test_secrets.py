"""Tokens are made at run time, so that no scanner finds one in this file."""

import base64
import json
import random
import string
import subprocess
from re import _parser as regex_parser

import pytest
from support.command import need_program
from support.policies import decide

from kdeps_test.secrets.detectors import DETECTORS
from kdeps_test.secrets.scanning import find_credentials
from kdeps_test.secrets.shapes import spelt_out

ALPHANUMERIC = string.ascii_letters + string.digits
BODY = "".join(random.Random(4).sample(ALPHANUMERIC, 36))
TOKEN = "ghp" + "_" + BODY
HASH = "".join(random.Random(5).choices("0123456789abcdef", k=40))
CATEGORIES = {"CATEGORY_DIGIT": string.digits, "CATEGORY_WORD": ALPHANUMERIC + "_", "CATEGORY_SPACE": " "}


def members(items):
    found = ""
    for operation, value in items:
        if operation.name == "RANGE":
            found += "".join(map(chr, range(value[0], value[1] + 1)))
        elif operation.name != "NEGATE":
            found += chr(value) if operation.name == "LITERAL" else CATEGORIES[value.name]
    return sorted(set(ALPHANUMERIC + " ") - set(found)) if items[0][0].name == "NEGATE" else found


def generate(items, chance):
    """A text that a parsed regular expression is likely to match."""
    text = ""
    for operation, value in items:
        match operation.name:
            case "LITERAL":
                text += chr(value)
            case "ANY" | "NOT_LITERAL":
                text += chance.choice(ALPHANUMERIC + " ")
            case "IN":
                text += chance.choice(members(value))
            case "BRANCH":
                text += generate(chance.choice(value[1]), chance)
            case "SUBPATTERN":
                text += generate(value[3], chance)
            case "MAX_REPEAT" | "MIN_REPEAT":
                count = chance.choice([value[0], value[1] if value[1] <= 1000 else value[0] + 8])
                text += "".join(generate(value[2], chance) for _ in range(count))
    return text


def samples(detector, chance, count):
    parsed = regex_parser.parse(spelt_out(detector.expression).replace("(?i)", ""))
    return [f"{chance.choice(detector.keywords.split())}\n\n{generate(parsed, chance)}" for _ in range(count)]


def rules_in(text):
    return [credential.rule for credential in find_credentials(text)]


def test_every_rule_finds_tokens_of_its_shape():
    chance = random.Random(6)
    assert len({detector.id for detector in DETECTORS}) == len(DETECTORS) == 216
    assert [d.id for d in DETECTORS if not any(d.id in rules_in(text) for text in samples(d, chance, 8))] == []


def damaged(text, chance):
    place = chance.randrange(text.index("\n\n") + 2, len(text))
    replacement = chance.choice(["", text[place] * 2, text[place].swapcase(), chance.choice("-_=+/ @Gg0")])
    return text[:place] + replacement + text[place + 1 :]


@pytest.mark.real_parts
def test_gitleaks_finds_the_same_in_whole_and_damaged_tokens(tmp_path):
    program, chance = need_program("gitleaks"), random.Random(7)
    whole = [text for detector in DETECTORS for text in samples(detector, chance, 6)]
    texts = whole + [damaged(text, chance) for text in whole for _ in range(2)]
    (folder := tmp_path / "samples").mkdir()
    for number, text in enumerate(texts):
        (folder / str(number)).write_bytes(text.encode())
    arguments = ["dir", ".", "--max-decode-depth=0", "--exit-code=0", "--report-path=../report.json"]
    subprocess.run([program, *arguments], cwd=folder, check=True, capture_output=True)
    known = {detector.id for detector in DETECTORS}
    theirs = {(int(leak["File"]), leak["RuleID"]) for leak in json.loads((tmp_path / "report.json").read_text())}
    theirs = {(number, rule) for number, rule in theirs if rule in known}
    ours = {(n, found.rule) for n, text in enumerate(texts) for found in find_credentials(text) if not found.layers}
    assert {rule for _, rule in theirs} == known
    assert [(rule, (number, rule) in ours, texts[number]) for number, rule in sorted(ours ^ theirs)] == []


def encoded(text, layers=1):
    for _ in range(layers):
        text = base64.b64encode(text.encode()).decode()
    return text


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"x{TOKEN}x", True),
        (TOKEN[:-1], False),
        (TOKEN[:4] + "ab" * 18, False),
        (TOKEN[:10] + "FaLse" + TOKEN[15:], False),
        (f"PASSWORD={BODY}", False),
        (encoded(TOKEN), True),
        (encoded(TOKEN, 5), True),
        (encoded(TOKEN, 6), False),
        (encoded(TOKEN + "\x01"), False),
        (encoded(TOKEN + "??>>").replace("+", "-").replace("/", "_").rstrip("="), True),
        (TOKEN.encode().hex(), True),
        (TOKEN.encode().hex() + "0", False),
        (TOKEN.replace("_", "%5F"), True),
        (f"\\\\U0067\\ud800{TOKEN[1:]}", True),
        (f"datadog_key = {HASH.encode().hex()}", True),
        (f"sourcegraph{' x' * 20_000} {HASH}", True),
        ("sourcegraph" + "\n" * 16_000 + HASH, True),
        ("sourcegraph" + "\n" * 17_000 + HASH, False),
        (HASH + "\n" * 900 + "sourcegraph", True),
        (HASH + "\n" * 1100 + "sourcegraph", False),
        (f"curl -u dev:{BODY} host", True),
        ("curl -u dev:$PASSWORD host", False),
        ("curl -u dev:password123 host", False),
        (f"curl host -H 'X-Api-Key: {BODY}'", True),
        (f"curl host -H X-Api-Key:{BODY}", False),
    ],
    ids=range(25),
)
def test_what_counts(text, found):
    assert bool(rules_in(text)) == found


@pytest.mark.parametrize(
    ("spec", "command", "verdict"),
    [
        ({}, f"true # {TOKEN}", "deny secrets.github-pat"),
        ({}, f"echo {TOKEN[:9]}''{TOKEN[9:]}", "deny secrets.github-pat"),
        ({}, f"a={TOKEN[:9]}; b={TOKEN[9:]}; echo $a$b", "deny secrets.github-pat"),
        ({}, f"echo {TOKEN[:9]} -n {TOKEN[9:]}", "deny secrets.github-pat"),
        ({}, f"echo {encoded('gho' + TOKEN[3:])} {TOKEN}", "deny secrets.github-oauth"),
        ({"secrets": {"ignore": ["github-pat"]}}, f"echo {TOKEN}", "allow posture.deny-listed"),
        ({"secrets": {"action": "off"}}, f"echo {TOKEN}" + " a" * 5000, "allow posture.deny-listed"),
        ({"secrets": {"action": "ask"}}, f"echo {TOKEN}" + " a" * 5000, "ask secrets.github-pat"),
        ({"secrets": {"action": "ask"}}, "echo" + " a" * 5000, "deny error.tooComplex"),
        ({"secrets": {"action": "ask"}, "commands": {"ask": ["echo"]}}, f"echo {TOKEN}", "ask commands.ask[0]"),
        ({"commands": {"ask": ["echo"]}}, f"echo {TOKEN}", "deny secrets.github-pat"),
        ({"commands": {"deny": ["echo"]}}, f"echo {TOKEN}", "deny commands.deny[0]"),
    ],
    ids=range(12),
)
def test_commands(spec, command, verdict):
    assert decide(spec, "command", command) == verdict


@pytest.mark.parametrize("piece", ["curl -H \n", "curl -u a", "-----BEGIN ", "%41a", "eyeyey.ey", "\\u005c", "sumo_"])
def test_texts_that_would_make_a_backtracking_engine_hang(piece):
    assert rules_in(piece * (65_536 // len(piece))) == []


def test_a_credential_does_not_show_its_value():
    assert repr(find_credentials(TOKEN)) == "[Credential(github-pat at 0)]"
