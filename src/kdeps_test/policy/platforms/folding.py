"""The spelling-blind form in which deny and ask rules compare text, so that `.ENV` cannot slip past `.env`."""

from __future__ import annotations

import unicodedata
from functools import lru_cache

# Unicode's Variation_Selector and Other_Default_Ignorable_Code_Point, which `unicodedata` does not expose.
_INVISIBLE = (
    (0x034F, 0x034F),
    (0x115F, 0x1160),
    (0x17B4, 0x17B5),
    (0x180B, 0x180F),
    (0x2065, 0x2065),
    (0x3164, 0x3164),
    (0xFE00, 0xFE0F),
    (0xFFA0, 0xFFA0),
    (0xFFF0, 0xFFF8),
    (0xE0000, 0xE0FFF),
)
# A case class is named after its lowest member. In these three that is a second lower-case form, not the capital.
_LOWER_MEMBERS = {"\u03bc": "\u00b5", "\u03b9": "\u0345", "\ua64b": "\u1c88"}


def fold(text: str) -> str:
    """Drop case and invisible characters, and compose accents. A byte that is not UTF-8 becomes U+FFFD."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", "".join(map(_fold_character, unicodedata.normalize("NFD", text))))


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cs":
        return "\ufffd"
    if category == "Cf" or any(first <= ord(character) <= last for first, last in _INVISIBLE):
        return ""
    folded = character.casefold()
    simple = folded if len(folded) == 1 else character
    return _LOWER_MEMBERS.get(simple) or simple.lower()
