"""The credentials in a command line: as it is written, and as the shell would put its words together."""

from collections.abc import Iterator
from typing import NamedTuple

from kdeps_test.policy.bash.secret_texts import secret_texts
from kdeps_test.policy.commands.analysis import Refusal
from kdeps_test.secrets.scanning import Credential, find_credentials

_SHORTEST_FRAGMENT = 4


class Credentials(NamedTuple):
    found: tuple[Credential, ...]  # in the order in which they decide
    refusal: Refusal | None  # why only the text as written could be searched


def find_in_command(command: str) -> Credentials:
    found = find_credentials(command)
    try:
        texts = secret_texts(command)
    except Refusal as refusal:
        return Credentials(tuple(found), refusal.with_traceback(None))
    return Credentials((*found, *(credential for text in texts for credential in find_credentials(text))), None)


def texts_to_mask(written: str, credentials: Credentials, shown: str) -> list[str]:
    """Each spelling of each credential; and of one that is put together or decoded, the fragments in plain sight."""
    found = (*credentials.found, *find_credentials(shown))
    spellings = dict.fromkeys(spelling.strip("'\"") for credential in found for spelling in credential.spellings)
    assembled = "\0".join(spelling for spelling in spellings if spelling not in written)
    return list(dict.fromkeys([*spellings, *_shared_fragments(f"{written}\n{shown}", assembled)]))


def _shared_fragments(text: str, other: str) -> Iterator[str]:
    """The longest stretches of the text in which every few characters in a row also stand in the other."""
    size = _SHORTEST_FRAGMENT
    known = {other[index : index + size] for index in range(len(other) - size + 1)}
    start = 0
    for index in range(len(text) + 1 if known else 0):
        if text[index : index + size] not in known:
            if index > start:
                yield text[start : index + size - 1]
            start = index + 1
