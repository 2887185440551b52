"""Find many texts in one, at a cost that grows with the length of the text and not with their number."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from kdeps_test.secrets.named_values import Span
from kdeps_test.secrets.patterns import lazy_pattern

# A shorter text may be part of an ordinary word by chance.
DISTINCTIVE_LENGTH = 8
# `str.find` is about this many times faster than a loop over every position.
_FIND_ADVANTAGE = 200
_WORD_KEY_LENGTH = 3
_ESCAPE_AT_END = lazy_pattern(r"(\\[nrt]|\\u00[0-9a-f]{2}|%[0-9A-Fa-f]{2})$")
_END_OF_FIELD_NAME = lazy_pattern(r'\\*"\s?:')
_LINE_BREAK = r"(?:\r?\n|(?:\\++r)?\\++n)"  # as it is, or escaped for JSON
_WRAPPED_BLOCK = lazy_pattern(rf"(?<![\w+/])(?:[\w+/]{{60,}}+{_LINE_BREAK})++[\w+/=]*+")
_LINE_OF_BLOCK = lazy_pattern(rf"([\w+/=]+)|{_LINE_BREAK}")


class TextSearch:
    def __init__(self) -> None:
        self._texts = _Index(DISTINCTIVE_LENGTH)
        self._words = _Index(_WORD_KEY_LENGTH)
        self._common_words = _Index(_WORD_KEY_LENGTH)

    def add(self, text: str) -> None:
        """Look for a text anywhere, even inside a word."""
        self._texts.add(text)

    def add_word(self, word: str) -> None:
        """Look for a text only where it stands alone."""
        self._words.add(word)

    def add_common_word(self, word: str) -> None:
        """As `add_word`, but not as a part of a name either, such as `kdeps-test` or `postgres://`."""
        self._common_words.add(word)

    def find(self, text: str, words: bool) -> list[Span]:
        spans = self._texts.find(text)
        if "\n" in text or "\\n" in text:
            spans += self._find_across_lines(text)
        if words:
            spans += [span for span in self._words.find(text) if _stands_alone(text, span)]
            common = [span for span in self._common_words.find(text) if _stands_alone(text, span)]
            spans += [span for span in common if not _is_part_of_name(text, span)]
        return spans

    def _find_across_lines(self, text: str) -> Iterator[Span]:
        """Find the texts that a line break parts, as `base64` and `xxd` put one in a long line."""
        for block in _WRAPPED_BLOCK.finditer(text):
            lines = [line for line in _LINE_OF_BLOCK.finditer(text, *block.span()) if line[1]]
            starts = list(accumulate((len(line[1]) for line in lines), initial=0))  # in the joined text
            for start, end in self._texts.find("".join(line[1] for line in lines)):
                first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
                yield Span(lines[first].start() + start - starts[first], lines[last].start() + end - starts[last])


class _Index:
    """Texts, filed under their last few characters, since keys of one kind share their first ones."""

    def __init__(self, key_length: int) -> None:
        self._key_length = key_length
        self._texts: set[str] = set()
        self._lengths_by_key: dict[str, set[int]] = {}

    def add(self, text: str) -> None:
        self._texts.add(text)
        self._lengths_by_key.setdefault(text[-self._key_length :], set()).add(len(text))

    def find(self, text: str) -> list[Span]:
        spans = []
        for position in self._key_positions(text):
            end = position + self._key_length
            for length in self._lengths_by_key[text[position:end]]:
                if length <= end and text[end - length : end] in self._texts:
                    spans.append(Span(end - length, end))
        return spans

    def _key_positions(self, text: str) -> list[int]:
        keys, size = self._lengths_by_key, self._key_length
        if len(keys) > min(len(text), _FIND_ADVANTAGE):
            return [position for position in range(len(text) - size + 1) if text[position : position + size] in keys]
        return [position for key in keys if key in text for position in _positions(text, key)]


def _positions(text: str, key: str) -> Iterator[int]:
    position = text.find(key)
    while position >= 0:
        yield position
        position = text.find(key, position + 1)


def _is_part_of_name(text: str, span: Span) -> bool:
    before, after = text[max(span.start - 2, 0) : span.start], text[span.end : span.end + 3]
    return bool(re.fullmatch(r"\w[-._]", before) or re.match(r"[-._]\w|://", after))


def _stands_alone(text: str, span: Span) -> bool:
    """Whether the span is a whole word or number, and not the name of a JSON field."""
    before, after = text[max(span.start - 6, 0) : span.start], text[span.end : span.end + 2]
    if after[:1].isalnum() or (before[-1:].isalnum() and not _ESCAPE_AT_END.search(before)):
        return False
    is_part_of_number = re.search(r"\d\.$", before) or re.match(r"\.\d", after)
    return not (is_part_of_number or _END_OF_FIELD_NAME.match(text, span.end))
