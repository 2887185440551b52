"""The credentials in a command line: as it is written, and as the shell would put its words together."""

from __future__ import annotations

import re
from typing import NamedTuple

from kdeps_test.policy.engine.secrets.scanning import Credential, find_credentials
from kdeps_test.policy.shell.findings import Refusal
from kdeps_test.policy.shell.secret_texts import secret_texts

_FRAGMENT = r"[\w+/.~-]{4,}"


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
    """Each spelling of each credential; and for one that the shell assembles, the fragments that it is made of."""
    found = (*credentials.found, *find_credentials(shown))
    spellings = dict.fromkeys(spelling.strip("'\"") for credential in found for spelling in credential.spellings)
    assembled = "\n".join(spelling for spelling in spellings if spelling not in written)
    fragments = [fragment for fragment in re.findall(_FRAGMENT, written) if fragment in assembled] if assembled else []
    return list(dict.fromkeys([*spellings, *fragments]))
