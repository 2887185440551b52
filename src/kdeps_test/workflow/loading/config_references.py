"""`${NAME}` and `${secret:NAME}` in the values of kdeps' config file, which v3 expands."""

from __future__ import annotations

import re
from collections.abc import Mapping

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.reader import KDEPS
from kdeps_test.errors import CannotRun
from kdeps_test.results import Finding
from kdeps_test.workflow.host.vault import Vault, VaultError

_REFERENCE = re.compile(r"\$\{(?:secret:(?P<secret>[^{}]+)|(?P<variable>[A-Za-z_]\w*))\}", re.ASCII)


class ReferenceExpander:
    """Expands a parsed file in place, and keeps what it took from the vault so that it can be masked."""

    def __init__(self, environ: Mapping[str, str], vault: Vault, findings: list[Finding]) -> None:
        self.secrets: list[str] = []
        self._environ = environ
        self._vault = vault
        self._findings = findings

    def expand(self, root: Node) -> None:
        # An alias shares its anchor's nodes, which must be expanded only once.
        for node in {id(node): node for _, node in root.walk()}.values():
            if isinstance(node.value, str) and _REFERENCE.search(node.text):
                self._expand_scalar(node)

    def _expand_scalar(self, node: Node) -> None:
        node.text = _REFERENCE.sub(lambda reference: self._value_of(reference, node), node.text)
        typed_value = KDEPS.scalar(node.text)
        is_number_or_boolean = not node.style and isinstance(typed_value, int | float)
        node.value = typed_value if is_number_or_boolean or not node.text else node.text

    def _value_of(self, reference: re.Match[str], node: Node) -> str:
        if reference["variable"]:
            return self._environ.get(reference["variable"], "")
        try:
            self.secrets.append(self._vault.secret(reference["secret"]))
        except VaultError as error:
            self._warn(f"`{reference[0]}` is taken as empty: {error}", node, error.advice)
            return ""
        except CannotRun as error:
            self._warn(f"`{reference[0]}` is taken as empty: {error.message}", node, error.help)
            return ""
        return self.secrets[-1]

    def _warn(self, message: str, node: Node, advice: str) -> None:
        self._findings.append(Finding("warning", "config-secret-missing", message, node.location, advice))
