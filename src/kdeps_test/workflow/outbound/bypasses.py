"""What the text of a command or script tells about requests that the proxy will not see."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kdeps_test.errors import CannotRun
from kdeps_test.results import Location
from kdeps_test.secrets.patterns import lazy_pattern

_LONGEST_SCRIPT = 2**20
_SCRIPT_SUFFIXES = (".py", ".sh", ".js", ".cjs", ".mjs")
# A script is run if it starts a command, or follows an interpreter and its flags.
_SCRIPT_THAT_IS_RUN = lazy_pattern(
    r"""
    (?: ^ | [;&|(] | \b(?:python[\d.]{0,5}|(?:ba|da|z)?sh|node|run|source|exec)(?:[ ]+-[\w-]{1,30}){0,5}[ ] )
    [ \t]{0,80} ["']? (?=([\w./-]{1,500}))
    """,
    re.VERBOSE | re.MULTILINE,
)
# Comments, docstrings and messages may speak of a bypass without being one.
_PROSE = lazy_pattern(
    r"""
      ^[ \t]{0,80} (?:\#|//) .*
    | [ ](?:\#|//)[ ] [^\n"']{0,500} $
    | ^[ \t]{0,80} "{3} [^"]* "{3}
    | \b(?:echo[ ]|printf[ ]|print\(|console\.log\() (?: "(?:[^"$`\n]|\$\w)*" | '[^'\n]*' )
    """,
    re.VERBOSE | re.MULTILINE,
)
# Each is sure to pass the proxy by. What only may, such as a proxy that a variable names, is let run.
_BYPASS = lazy_pattern(
    r"""
      \bcurl\b (?:[^\n|;&]|\\\n){0,500}? \s (?: --noproxy[ ]["']?[\w*.,]+["']? | (?:-x|--proxy|--socks5)[ ](?!["']?\$) )
    | \bwget\b (?:[^\n|;&]|\\\n){0,500}? \s --no-proxy\b
    | (?:^|[;&|]|\bexport|\benv|\bsh[ ]-c) [ \t]{0,80}
      (?: (?:NO_PROXY|no_proxy)=["']?[\w*.]+ | (?:HTTPS?_PROXY|https?_proxy)=(?!["']?[${]|os\.) )
    | \b(?:NO_PROXY|no_proxy)["']\]\s*=\s*["'][\w*.]+
    | (?:\bunset|[ ]-u)[ ](?:HTTPS?_PROXY|https?_proxy)\b
    | \btrust_env\s*=\s*False
    | \bProxyHandler\(\{\}
    | \bproxies\s*=\s*\{\s*["']\w+["']:\s*(?:None|["'])
    | \bHTTPS?Connection\(
    | \burllib3\.(?:PoolManager|request)\(
    | \baiohttp\.ClientSession\((?![\s\S]{0,500}trust_env)
    """,
    re.VERBOSE | re.MULTILINE,
)
_NETWORK_USE = lazy_pattern(r"\b(?:https?|wss?|ssh|git|ftp)://|\bcreate_connection\(|\bsocket\.socket\(|/dev/tcp/")


def program_text(argv: Sequence[str], folder: Path) -> str:
    """A command line and the script files that it runs, without their comments and messages."""
    texts = [" ".join(argv)]
    for name in dict.fromkeys(_SCRIPT_THAT_IS_RUN.findall(texts[0])):
        if name.endswith(_SCRIPT_SUFFIXES):
            with suppress(OSError):
                if (folder / name).is_file() and (folder / name).stat().st_size <= _LONGEST_SCRIPT:
                    texts.append((folder / name).read_text(errors="replace"))
    return _PROSE.sub("", "\n".join(texts))


def refuse_bypass(text: str, location: Location | None) -> None:
    """Raise `CannotRun` if the program is written to pass the proxy by, and so would go live in a replay."""
    if found := _BYPASS.search(text):
        words = " ".join(found[0].removeprefix("sh -c").lstrip(";&|").split())
        message = f"this cannot be recorded or replayed: with `{words}`, its requests do not go through the proxy"
        advice = "make it use HTTP_PROXY and HTTPS_PROXY, stub the whole resource, or run with `--recordings off`"
        raise CannotRun(message, location, advice)


def seems_to_use_network(text: str) -> bool:
    return _NETWORK_USE.search(text) is not None
