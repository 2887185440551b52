"""The credentials in a command line: as it is written, and as the shell would put its words together."""

from collections.abc import Iterator
from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Refusal
from kdeps_test.policy.commands.shell import Shell
from kdeps_test.secrets.scanning import Credential, find_credentials
from kdeps_test.system.deadline import check_deadline

_SHORTEST_FRAGMENT = 4


class CommandCredentials(NamedTuple):
    command: str
    found: tuple[Credential, ...]  # in the order in which they decide
    refusal: Refusal | None  # why only the text as written could be searched

    def texts_to_mask(self, shown: str) -> list[str]:
        """Each form of each credential, here or in the shown text.

        Of one that is put together or decoded, the fragments that are in plain sight are masked too.
        """
        found = (*self.found, *find_credentials(shown))
        forms = dict.fromkeys(form.strip("'\"") for credential in found for form in credential.forms)
        assembled = "\0".join(form for form in forms if form not in self.command)
        fragments = _shared_fragments(f"{self.command}\n{shown}", assembled)
        return list(dict.fromkeys([*forms, *fragments]))


def find_in_command(command: str, shell: Shell) -> CommandCredentials:
    found = list(find_credentials(command))
    try:
        texts = shell.secret_texts(command)
    except Refusal as refusal:
        return CommandCredentials(command, tuple(found), refusal.with_traceback(None))
    for text in texts:
        check_deadline()
        found += find_credentials(text)
    return CommandCredentials(command, tuple(found), None)


def _shared_fragments(text: str, other: str) -> Iterator[str]:
    """The longest stretches of the text in which every few characters in a row also stand in the other."""
    size = _SHORTEST_FRAGMENT
    known = {other[index : index + size] for index in range(len(other) - size + 1)}
    if not known:
        return
    start = 0
    for index in range(len(text) + 1):
        if text[index : index + size] not in known:
            if index > start:
                yield text[start : index + size - 1]
            start = index + 1
