"""Cases that kdeps would pass over in silence, found in a manifest's raw text. Discovery uses this, so it is light."""

from __future__ import annotations

import re

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.sniffing import AFTER_KEY, RawFile
from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.typos import likely_meant

CASES_KEYS = ("tests", "evals")
_ANY_CASES_KEY = "|".join(CASES_KEYS)
_CASES_KEY_AT_MARGIN = rf"""(?m)^["']?({_ANY_CASES_KEY}){AFTER_KEY}"""
_ANCHOR = r"\s*(- |[\w-]+: )?&"
_DOCUMENT_MARKER = r"(?m)^(---|\.\.\.)"


def has_cases_key(file: RawFile) -> bool:
    """Whether a line starts with `tests:` or `evals:`."""
    return bool(re.search(_CASES_KEY_AT_MARGIN, file.text))


def lists_cases(file: RawFile) -> bool:
    """Whether the manifest has a case. What does not parse may be a template, so there the key is enough."""
    if isinstance(file.root, InputError):
        return bool(re.search(rf"\b({_ANY_CASES_KEY})\W*:", file.text))
    lists = filter(None, map(file.root.get, CASES_KEYS))
    return any(cases.value for cases in lists)


def hidden_cases(file: RawFile) -> InputError | None:
    """The fault, if cases stand under a misspelt key, under an indented one, or in a second YAML document."""
    if misspelt := _misspelt_key(file):
        return misspelt
    if has_cases_key(file) and not re.search(_DOCUMENT_MARKER, file.text):
        return None  # the usual manifest, which need not be parsed here
    if isinstance(file.root, InputError) or any(map(file.root.get, CASES_KEYS)):
        return None
    return _misplaced_key(file, file.root)


def _misspelt_key(file: RawFile) -> InputError | None:
    has_cases = has_cases_key(file)
    for key in re.finditer(rf"""(?m)^["']?([\w-]+){AFTER_KEY}""", file.text):
        # Beside the cases, a key that holds an anchor is a place for values that they share.
        if has_cases and re.match(_ANCHOR, file.text[key.end() : key.end() + 200]):
            continue
        if slip := _slip(key[1], file.location_at(key.start())):
            return slip
    return None


def _misplaced_key(file: RawFile, root: Node) -> InputError | None:
    """For a manifest whose first document has no cases."""
    for key, node in root.children():
        if slip := _slip(str(key), node.entry_location):
            return slip
    if later := re.search(_CASES_KEY_AT_MARGIN, file.text):
        message = f"`{later[1]}` is in a second YAML document, so the cases under it would never run"
        return InputError(message, file.location_at(later.start()), "remove the `---` above it")
    for path, node in root.walk():
        if path and path[-1] in CASES_KEYS and any(case.get("request") for _, case in node.children()):
            message = f"`{path[-1]}` is indented, so the cases under it would never run"
            return InputError(message, node.entry_location, "remove its indentation")
    return None


def _slip(key: str, location: Location) -> InputError | None:
    if key in CASES_KEYS:
        return None
    by_stem = [known for known in CASES_KEYS if key.lower().startswith(known.removesuffix("s"))]
    meant = by_stem[0] if by_stem else likely_meant(key, CASES_KEYS)
    if meant is None:
        return None
    message = f"`{key}` is not a key of a workflow, so the cases under it would never run"
    return InputError(message, location, f"did you mean `{meant}`?")
