"""The throwaway certificate authority with which the proxy answers for any host. Its key stays in memory."""

from __future__ import annotations

import ssl
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import trustme

from kdeps_test.workflow.outbound.tls import system_bundle

# Besides SSL_CERT_FILE, which Go, Python and httpx read: those of curl, requests, Node, git and the AWS tools.
OWN_BUNDLE_VARIABLES = (
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",
    "AWS_CA_BUNDLE",
)


def own_bundles(environ: Mapping[str, str]) -> tuple[str, ...]:
    """The files of authorities that the user has named for one client or another."""
    return tuple(environ[name] for name in OWN_BUNDLE_VARIABLES if environ.get(name))


class Authority:
    def __init__(self, bundle: Path, environ: Mapping[str, str]) -> None:
        """Writes `bundle`: this authority and all that were trusted before, for connections that pass the proxy by."""
        self._authority = trustme.CA(organization_name="kdeps-test")
        self._contexts: dict[str, ssl.SSLContext] = {}
        self.bundle = bundle
        certificates = [self._authority.cert_pem.bytes()]
        for path in dict.fromkeys([environ.get("SSL_CERT_FILE") or system_bundle(), *own_bundles(environ)]):
            with suppress(OSError):
                certificates.append(Path(path).read_bytes())
        bundle.write_bytes(b"\n".join(certificates))

    def variables(self) -> dict[str, str]:
        """Those that make a child trust this authority."""
        return dict.fromkeys(("SSL_CERT_FILE", *OWN_BUNDLE_VARIABLES), str(self.bundle))

    def context_for(self, host: str) -> ssl.SSLContext:
        """The server's side of a connection to this host."""
        if host not in self._contexts:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._authority.issue_cert(host).configure_cert(context)
            self._contexts[host] = context
        return self._contexts[host]
