"""Passwords that a command gives by a short option, which only the program's name gives away."""

from __future__ import annotations

import re

from kdeps_test.secrets.known import MASK

_WORD = r"""(?:'[^']*'|"[^"]*"|[^\s;|&'"])+"""
_WITHIN_THE_COMMAND = r"""(?:'[^']*'|"[^"]*"|[^\n;|&'"])*?"""
# Programs, and what stands directly before the password among their arguments.
_OPTIONS = {
    r"mysql\w*|mariadb[\w-]*": r"-p",
    r"sshpass|mongo\w*|7z[az]?|unrar|rar": r"-p\s*",
    r"(?:docker|podman|buildah|skopeo|nerdctl|oras|az|oc|cf|helm registry)\s+login": r"-p[\s=]*",
    r"redis-cli|valkey-cli": r"-a\s+",
    r"sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool": r"-P\s*",
    r"ldap\w+": r"-w\s*",
    r"curl": r"""(?:-[A-Za-z]*[uU]|--user|--proxy-user)[\s=]*['"]?[^\s:'"]*:""",
}
_PATTERNS = [
    re.compile(rf"((?<![\w-])(?:{programs})(?:\.exe)?(?=\s){_WITHIN_THE_COMMAND}\s{option}){_WORD}")
    for programs, option in _OPTIONS.items()
]


def without_passwords(command: str) -> str:
    for pattern in _PATTERNS:
        command = pattern.sub(rf"\1{MASK}", command)
    return command
