"""Which certificates are trusted, and how strictly they are checked: both as in Go."""

from __future__ import annotations

import os
import ssl
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import certifi
from requests import PreparedRequest
from requests.adapters import HTTPAdapter

from kdeps_test.workflow.outbound.calls import Tls

# Where Debian, Fedora, openSUSE, and Alpine or macOS keep their bundle of authorities.
_SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_SYSTEM_FOLDERS = ("/etc/ssl/certs", "/etc/pki/tls/certs")


class TrustingAdapter(HTTPAdapter):
    """Makes its connections with the trust of a Go program that has this environment."""

    def __init__(self, environ: Mapping[str, str], tls: Tls | None = None) -> None:
        super().__init__()
        self._tls = tls or Tls()
        self._bundle = environ.get("SSL_CERT_FILE", "")
        self._folders = environ.get("SSL_CERT_DIR", "")

    def build_connection_pool_key_attributes(self, request: PreparedRequest, verify: Any, cert: Any = None) -> Any:
        host: Any
        host, _ = super().build_connection_pool_key_attributes(request, verify, cert)
        if host["scheme"] != "https":
            return host, {}
        context = _context(self._tls, self._bundle, self._folders)
        return host, {"ssl_context": context, "cert_reqs": context.verify_mode}

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        if proxy.startswith("https:"):
            options["proxy_ssl_context"] = _context(Tls(), self._bundle, self._folders)
        return super().proxy_manager_for(proxy, **options)

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """The context says whom to trust, and requests would add its own bundle here."""


def system_bundle() -> str:
    """The file of the authorities that this machine trusts."""
    return next(filter(os.path.isfile, _SYSTEM_BUNDLES), certifi.where())


@lru_cache(maxsize=16)
def _context(tls: Tls, bundle: str, folders: str) -> ssl.SSLContext:
    """Not Python's default context, which from 3.13 refuses an authority that does not state its key usage."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.hostname_checks_common_name = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # any trusted certificate ends a chain, not only a root
    if tls.cert_file:
        context.load_cert_chain(tls.cert_file, tls.key_file)
    if not tls.verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    elif tls.ca_file:
        _trust_file(context, tls.ca_file)
    else:
        _trust_file(context, bundle or system_bundle())
        _trust_folders(context, folders)
    for path in tls.more_ca_files:
        _trust_file(context, path)
    return context


def _trust_folders(context: ssl.SSLContext, folders: str) -> None:
    """Go reads every file in a folder, where OpenSSL finds only those under a hashed name, as the system's are."""
    if not folders:
        for folder in filter(os.path.isdir, _SYSTEM_FOLDERS):
            context.load_verify_locations(capath=folder)
    for folder in folders.split(":"):
        with suppress(OSError):
            for name in os.listdir(folder):
                _trust_file(context, os.path.join(folder, name))


def _trust_file(context: ssl.SSLContext, path: str) -> None:
    """A file that is missing or holds no certificate is passed over."""
    if os.path.isfile(path):
        with suppress(OSError):
            context.load_verify_locations(cafile=path)
