"""Apply the detection rules to a text, and to what its encoded runs decode to."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from kdeps_test.secrets.detectors import DETECTORS
from kdeps_test.secrets.encoded_runs import Run, encoded_runs
from kdeps_test.secrets.shapes import Detector, loosened, spelt_out

MAX_ENCODING_LAYERS = 5
_REACH_BEFORE_KEYWORD = 1024
_REACH_AFTER_KEYWORD = 16 * 1024
_LINES_AFTER_KEYWORD = 5
_LONG_TEXT = 2000

_NOT_A_SECRET = "|".join(
    (
        "(?i:^true|false|null$|abcdefghijklmnopqrstuvwxyz|014df517-39d1-4453-b7b3-9930c563627c)",
        "^(?i:" + "|".join(f"{letter}+" for letter in "abcdefghijklmnopqrstuvwxyz") + r"|\*+|\.+)$",
        r"^\$(?:\d+|[A-Z_]+|[a-z_]+)$|^\$\{(?:\d+|[A-Z_]+|[a-z_]+)\}$",
        r"^%(?:[A-Z_]+|[a-z_]+)%$|^@(?:[A-Z_]+|[a-z_]+)@$",
        r"^\{\{[ \t]*[\w ().|]+[ \t]*\}\}$",
        r"""^\$\{\{[ \t]*(?:env|github|secrets|vars)(?:\.[A-Za-z]\w+)+[\w "'&./=|]*[ \t]*\}\}$""",
        r"^\{\d{0,2}\}$|^%[-+# 0]?[bcdeEfFgGoOpqstTUvxX]$",
        r"^/Users/<A>+/[\w ./]+$|^/(?:bin|etc|home|opt|tmp|usr|var)/[\w ./-]+$",
    )
)
_BY_KEYWORD: dict[str, list[Detector]] = {}
for _detector in DETECTORS:
    for _keyword in _detector.keywords.split():
        _BY_KEYWORD.setdefault(_keyword, []).append(_detector)


class Credential(NamedTuple):
    """They sort in the order in which they decide: by place, then plain before encoded, then by rule."""

    start: int
    layers: int
    rule: str
    end: int
    forms: tuple[str, ...]  # the value, and the encoded runs that held it

    def __repr__(self) -> str:
        return f"Credential({self.rule} at {self.start})"


def find_credentials(text: str) -> list[Credential]:
    """RE2 takes only valid UTF-8, so a byte that is not becomes a question mark."""
    return sorted(_scan(text.encode(errors="replace").decode(), MAX_ENCODING_LAYERS)) if text else []


def credentials_in_prose(text: str) -> set[str]:
    """The credentials that stand in a text as they are, even before a comma or a bracket."""
    found = _plain(text.encode(errors="replace").decode(), in_prose=True)
    return {credential.forms[0].strip("'\"") for credential in found}


@lru_cache(maxsize=64)  # a text that is one run is also what replacing that run gives
def _scan(text: str, layers_left: int) -> frozenset[Credential]:
    found = set(_plain(text))
    if layers_left and (runs := list(encoded_runs(text))):
        for run in runs:
            found.update(_within(run, text, inner) for inner in _scan(run.decoded, layers_left - 1))
        found.update(_in_place(text, runs, layers_left - 1))
    return frozenset(found)


def _in_place(text: str, runs: Sequence[Run], layers_left: int) -> Iterator[Credential]:
    """Credentials that show only when decoded text stands among its neighbours."""
    pieces: list[str] = []
    starts, ends = [], []
    taken = length = 0
    for run in runs:
        pieces += (text[taken : run.start], run.decoded)
        starts.append(length + run.start - taken)
        ends.append(length := starts[-1] + len(run.decoded))
        taken = run.end
    for inner in _scan("".join(pieces) + text[taken:], layers_left):
        first = bisect_right(ends, inner.start)
        if first < len(runs) and starts[first] < inner.end:
            yield _within(runs[first], text, inner)


def _within(run: Run, text: str, inner: Credential) -> Credential:
    forms = (*inner.forms, text[run.start : run.end])
    return Credential(run.start, inner.layers + 1, inner.rule, run.end, forms)


def _plain(text: str, in_prose: bool = False) -> Iterator[Credential]:
    for detector in {detector for keyword in _keywords_in(text.lower()) for detector in _BY_KEYWORD[keyword]}:
        expression = _compiled(loosened(detector.expression) if in_prose else detector.expression)
        reach = None
        for match in expression.finditer(text):
            value = next(filter(None, match.groups()), match[0])
            if _is_secret(match.groupdict().get("judged", value), detector):
                reach = reach or _Reach(text, detector.keywords.split())
                if reach.holds(match.start(), match.end()):
                    yield Credential(match.start(), 0, detector.id, match.end(), (value,))


def _keywords_in(lowered: str) -> list[str]:
    """One pass finds them all in a long text. A short one is not worth loading RE2 for."""
    if len(lowered) < _LONG_TEXT:
        return [keyword for keyword in _BY_KEYWORD if keyword in lowered]
    keywords = list(_BY_KEYWORD)
    return [keywords[index] for index in _keyword_set().Match(lowered) or ()]


@cache
def _keyword_set() -> Any:
    import re2  # noqa: PLC0415 - loaded late, since most runs scan nothing

    keywords = re2.Set.SearchSet()
    for keyword in _BY_KEYWORD:
        keywords.Add(re2.escape(keyword))
    keywords.Compile()
    return keywords


@cache
def _compiled(expression: str) -> Any:
    import re2  # noqa: PLC0415 - loaded late, since most runs scan nothing

    return re2.compile(spelt_out(expression))


def _is_secret(value: str, detector: Detector) -> bool:
    if detector.entropy and _entropy(value) <= detector.entropy:
        return False
    return not any(exempt and _compiled(exempt).search(value) for exempt in (_NOT_A_SECRET, detector.exempt))


def _entropy(text: str) -> float:
    return -sum(count / len(text) * math.log2(count / len(text)) for count in Counter(text).values())


class _Reach:
    """The parts of a text that are near one of a rule's keywords."""

    def __init__(self, text: str, keywords: Sequence[str]) -> None:
        self._line_ends = [match.start() for match in re.finditer("\n", text)]
        found = re.finditer("|".join(map(re.escape, keywords)), text, re.IGNORECASE)
        self._keywords = [match.start() for match in found]

    def holds(self, start: int, end: int) -> bool:
        """Whether the span has a keyword in it, or is near the last one before it or the first one after it."""
        index = bisect_left(self._keywords, start)
        before, after = self._keywords[max(index - 1, 0) : index], self._keywords[index : index + 1]
        return any(
            end <= keyword + _REACH_AFTER_KEYWORD or self._line(end - 1) <= self._line(keyword) + _LINES_AFTER_KEYWORD
            for keyword in before
        ) or any(
            keyword <= max(end, start + _REACH_BEFORE_KEYWORD) or self._line(keyword) == self._line(start)
            for keyword in after
        )

    def _line(self, position: int) -> int:
        return bisect_left(self._line_ends, position)
