"""v3's vault: secrets in a file that age has encrypted under a passphrase."""

from __future__ import annotations

from pathlib import Path

from kdeps_test.documents.reader import KDEPS, parse
from kdeps_test.errors import CannotRun, InputError
from kdeps_test.results import Location
from kdeps_test.workflow.host.surroundings import Surroundings, kdeps_home

_FILE_NAME = "secrets.age"
_LOCKED = "the vault is locked"
_PASSPHRASE_ADVICE = "set KDEPS_VAULT_PASSWORD, or name a file that holds the passphrase in KDEPS_VAULT_PASSWORD_FILE"


class VaultError(Exception):
    """A secret cannot be had. The message is kdeps' own, and `advice` is ours."""

    def __init__(self, message: str, advice: str) -> None:
        super().__init__(message)
        self.advice = advice


class Vault:
    """The file beside the workflow, and then the user's. Each is opened when it is first needed, which is slow."""

    def __init__(self, workflow_folder: Path, around: Surroundings) -> None:
        self._files = (workflow_folder / _FILE_NAME, kdeps_home(around.environ) / _FILE_NAME)
        self._around = around
        self._opened: dict[Path, dict[str, str]] = {}

    def secret(self, name: str) -> str:
        """The caller must have the value masked. Raises `VaultError`, or `CannotRun` for a file that we cannot read."""
        for file in filter(Path.is_file, self._files):
            if file not in self._opened:
                self._opened[file] = _secrets_in(self._decrypt(file), file)
            if name in self._opened[file]:
                return self._opened[file][name]
        raise VaultError(f"secret not found: {name}", f"add it to the {_FILE_NAME} beside the workflow")

    def _decrypt(self, file: Path) -> bytes:
        import pyrage  # noqa: PLC0415 - a compiled package that few workflows need

        try:
            return bytes(pyrage.passphrase.decrypt(file.read_bytes(), self._passphrase()))
        except OSError as error:
            raise VaultError(_LOCKED, f"{error.filename} cannot be read: {error.strerror}") from None
        except pyrage.DecryptError:
            raise VaultError(_LOCKED, f"the passphrase does not open {file}") from None

    def _passphrase(self) -> str:
        environ = self._around.environ
        if passphrase := environ.get("KDEPS_VAULT_PASSWORD"):
            return passphrase
        if file := environ.get("KDEPS_VAULT_PASSWORD_FILE"):
            return self._around.path(file).read_text(encoding="utf-8-sig", errors="replace").rstrip("\r\n")
        raise VaultError(_LOCKED, _PASSPHRASE_ADVICE)


def _secrets_in(content: bytes, file: Path) -> dict[str, str]:
    """Read a JSON or YAML map of names to values. No error quotes the content."""
    try:
        root = parse(content.decode(), str(file), KDEPS).root
    except (InputError, UnicodeDecodeError):
        raise _unreadable(file) from None
    if not isinstance(root.value, dict) or any(isinstance(node.value, dict | list) for node in root.value.values()):
        raise _unreadable(file)
    return {name: node.text for name, node in root.value.items()}


def _unreadable(file: Path) -> CannotRun:
    message = f"{file.name} opens, but kdeps-test reads only a vault that holds a JSON or YAML map of names to values"
    return CannotRun(message, Location(str(file)), "let your own kdeps run this workflow")
