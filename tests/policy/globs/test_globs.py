import random
import re
import sys
import unicodedata
from collections import defaultdict
from fnmatch import fnmatchcase

import pytest

from kdeps_test.policy.globs.automaton import InvalidGlob
from kdeps_test.policy.globs.paths import PathPattern
from kdeps_test.policy.globs.words import WordPattern
from kdeps_test.policy.platforms.folding import fold


def matches(pattern, path):
    compiled = PathPattern(pattern)
    matched = compiled.matches({"root": [path]})
    assert not matched or any(clue in path for clue in compiled.clues), "a rule would be passed over"
    return matched


@pytest.mark.parametrize(
    ("pattern", "hits", "misses"),
    [
        ("/a/*", ["/a/b", "/a/.b"], ["/a", "/a/b/c"]),
        ("/a/?", ["/a/é"], ["/a/bc"]),
        ("/a?b", ["/a.b"], ["/a/b"]),
        ("/a/**", ["/a", "/a/b/c"], ["/ab"]),
        ("/a/**/z", ["/a/z", "/a/b/c/z"], ["/a/bz"]),
        ("**/z", ["/z", "/a/z"], ["/az", "/z/a"]),
        ("/a**z", ["/az", "/abz"], ["/a/z"]),
        ("/**z", ["/az"], ["/a/z"]),
        ("/[a-cx]", ["/b", "/x"], ["/d", "/-"]),
        ("/a[!b]c", ["/a/c", "/axc"], ["/abc"]),
        ("/[^b]", ["/a"], ["/b"]),
        (r"/[\]*-]", ["/]", "/*", "/-"], ["/a", "/\\"]),
        ("/[z-a]", ["/z"], ["/m", "/a"]),
        ("/{a,b{c,},d/*}x", ["/ax", "/bcx", "/bx", "/d/yx"], ["/x", "/cx"]),
        ("/ab*/**", ["/abc", "/ab/c"], ["/ab"]),
        ("/a/**/**", ["/a/b"], ["/a"]),
        ("/a*{,b}", ["/ab", "/ac"], ["/a"]),
        ("/a{**,b}", ["/a", "/ac"], ["/a/c"]),
        ("**/*", ["/", "/a"], []),
        ("/a{,/**}", ["/a", "/a/b/c"], ["/ab"]),
        ("/{x,**}/z", ["/x/z", "/a/b/z"], ["/a/b"]),
        ("/!a,b", ["/!a,b"], ["/b"]),
        (r"D:\keys\**", ["/d/keys/a"], ["/D/keys/a"]),
    ],
)
def test_path_dialect(pattern, hits, misses):
    assert [path for path in hits + misses if matches(pattern, path)] == hits


INVALID_PATHS = r"~root ~\a a:b C: C:/ a\b / ~/ a/ a//b //a ./a a/.. {~/a,b} {a,/b} {a,{b,**/c}} {c:x} [a [] [!] {a a}"


@pytest.mark.parametrize("pattern", INVALID_PATHS.split())
def test_invalid_path_pattern(pattern):
    with pytest.raises(InvalidGlob):
        PathPattern(pattern)


@pytest.mark.parametrize("pattern", ["~", "**", "a{~,/b}", "{a,b}{/c,}", "{**,a}/b", "{a,}", "a]", "1:b", "..a"])
def test_odd_but_valid_path_pattern(pattern):
    assert PathPattern(pattern).text == pattern


@pytest.mark.parametrize(
    ("pattern", "clues"),
    [
        ("**/*.{pem,key}", {".pem", ".key"}),
        ("**/{Vault/*,id_*}", {"Vault", "vault", "id_"}),
        ("**/{a,b}.{crt,p12}", {".crt", ".p12"}),
        ("**/id{_rsa,{a,b}_dsa}", {"id_rsa", "_dsa"}),
        ("**/credentials.{a,*}/x", {"credentials."}),
        ("**/{token,*}", {""}),
    ],
)
def test_alternatives_give_the_clues_that_spare_a_scan_most_matching(pattern, clues):
    assert set(PathPattern(pattern).clues) == clues


def segments_match(segments, names):
    if not segments:
        return not names
    if segments[0] == "**":
        return any(segments_match(segments[1:], names[skipped:]) for skipped in range(len(names) + 1))
    return bool(names) and fnmatchcase(names[0], segments[0]) and segments_match(segments[1:], names[1:])


def expansions(pattern):
    if not (group := re.search(r"\{([^{}]*)\}", pattern)):
        return [pattern]
    choices = [pattern[: group.start()] + choice + pattern[group.end() :] for choice in group[1].split(",")]
    return [plain for choice in choices for plain in expansions(choice)]


def test_path_patterns_agree_with_matching_segment_by_segment():
    chance = random.Random(1)
    segments = ["a", "b", "ab", "*", "?", "a*", "*b", "[ab]", "**", "a**", "{a,b}", "{a,b/{a,*b}}", "a{,b}"]
    hits = 0
    for _ in range(600):
        pattern = "/" + "/".join(chance.choices(segments, k=chance.randint(1, 4)))
        if pattern.endswith("*/**"):
            continue  # doublestar does not let both match nothing
        for _ in range(10):
            names = chance.choices(["a", "b", "ab", "ba"], k=chance.randint(1, 4))
            wanted = any(segments_match(plain.split("/")[1:], names) for plain in expansions(pattern))
            assert matches(pattern, "/" + "/".join(names)) == wanted, (pattern, names)
            hits += wanted
    assert hits > 400


def test_word_patterns_agree_with_fnmatch():
    chance = random.Random(2)
    for _ in range(600):
        glob = "".join(chance.choices(["a", "b", "/", "*", "?", "[ab]", "[^a]", "[a-b]"], k=chance.randint(0, 5)))
        pattern = WordPattern(glob)
        for _ in range(10):
            text = "".join(chance.choices("ab/", k=chance.randint(0, 5)))
            assert pattern.matches(text) == fnmatchcase(text, glob.replace("^", "!")), (glob, text)


def test_word_dialect():
    assert WordPattern(r"a\*{b,c}").literal == "a*{b,c}"
    assert [text for text in "!ab" if WordPattern("[!a]").matches(text)] == ["!", "a"]
    assert WordPattern("[A-z]").matches_loosely("_", "_")
    assert WordPattern("[A-Z]*").matches_loosely("ab", "ab")


@pytest.mark.parametrize("glob", ["a\\", "[a", "[]", "[^]", "[]a]", "[-a]", "[a-]", "[a-b-c]"])
def test_malformed_word_pattern(glob):
    with pytest.raises(InvalidGlob):
        WordPattern(glob)


def test_patterns_that_would_backtrack_for_ever():
    assert not matches("/" + "*a" * 60 + "[b]", "/" + "a" * 60_000)
    assert not matches("/" + "{a,a}" * 200 + "[b]", "/" + "a" * 201)
    assert not matches("/" + "**/a/" * 60 + "[b]", "/a" * 2000)
    assert matches("/" + "{" * 3000 + "a" + "}" * 3000, "/a")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("\u212a", "k", True),
        ("\u017f", "S", True),
        (".e\u200bn\ufe0fv\u3164", ".ENV", True),
        ("e\u0301", "É", True),
        ("\udcff", "\ufffd", True),
        ("ß", "ss", False),
        ("é", "e", False),
        ("\u0131", "i", False),
    ],
)
def test_folding(one, other, same):
    assert (fold(one) == fold(other)) == same


def test_a_case_class_folds_to_the_lower_case_of_its_lowest_member():
    classes = defaultdict(list)
    for character in map(chr, range(min(sys.maxunicode, 0x1F000))):
        if len(character.casefold()) == 1 and unicodedata.is_normalized("NFD", character):
            classes[character.casefold()].append(character)
    for members in classes.values():
        if len(members) > 1:
            assert {fold(member) for member in members} == {members[0].lower()}
