"""What the text of a command or script tells about requests that the proxy will not see."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kdeps_test.errors import CannotRun
from kdeps_test.results import Location

_LONGEST_SCRIPT = 2**20
_SCRIPT_NAME = re.compile(r"[\w./-]+")
_SCRIPT_SUFFIXES = (".py", ".sh", ".js", ".cjs", ".mjs")
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#|//).*", re.MULTILINE)
_BYPASS = re.compile(
    r"""
      --no-?proxy\b
    | \bcurl\b[^\n|;&]{0,500}?\s(?:-x|--proxy|--socks5)\b
    | \b(?:NO_PROXY|no_proxy)(?:=["']?|["']\]\s*=\s*["'])[\w*.]+
    | \b(?:HTTPS?_PROXY|https?_proxy)=
    | \b(?:unset|-u)[ ](?:HTTPS?_PROXY|https?_proxy)\b
    | \btrust_env\s*=\s*False
    | \bProxyHandler\(\{
    | \bproxies\s*=\s*\{\s*["']
    | \bHTTPS?Connection\(
    | \burllib3\.(?:PoolManager|request)\(
    | \baiohttp\.ClientSession\((?![^\n]{0,500}trust_env)
    """,
    re.VERBOSE,
)
_NETWORK_USE = re.compile(r"\b(?:https?|wss?|ssh|git|ftp)://|\bcreate_connection\(|\bsocket\.socket\(|/dev/tcp/")


def program_text(argv: Sequence[str], folder: Path) -> str:
    """A command line and the script files that it names, without their comment lines."""
    texts = [" ".join(argv)]
    for name in dict.fromkeys(_SCRIPT_NAME.findall(texts[0])):
        if name.endswith(_SCRIPT_SUFFIXES):
            with suppress(OSError):
                if (folder / name).is_file() and (folder / name).stat().st_size <= _LONGEST_SCRIPT:
                    texts.append((folder / name).read_text(errors="replace"))
    return _COMMENT_LINE.sub("", "\n".join(texts))


def refuse_bypass(text: str, location: Location | None) -> None:
    """Raise `CannotRun` if the program is written to pass the proxy by, and so would go live in a replay."""
    if found := _BYPASS.search(text):
        message = f"this cannot be recorded or replayed: with `{found[0]}`, its requests do not go through the proxy"
        advice = "let it heed HTTP_PROXY and HTTPS_PROXY, stub the whole resource, or run with `--recordings off`"
        raise CannotRun(message, location, advice)


def seems_to_use_network(text: str) -> bool:
    return _NETWORK_USE.search(text) is not None
