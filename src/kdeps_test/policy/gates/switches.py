"""Openings that a policy's switches make."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from kdeps_test.policy.gates.command_openings import in_permitted_folders, permitted_lines
from kdeps_test.policy.gates.named_openings import sample_paths, written
from kdeps_test.policy.gates.openings import WORKSPACE, Witness, witness
from kdeps_test.policy.model import Policy

# From the strictest value to the loosest.
CONTAINING = ("deny", "ask", "ignore")
SECRETS = ("deny", "ask", "off")

_INLINE_CODE = ("python -c pass", "sh -c true", "node -e 0", "perl -e 0", "eval true", "PAGER=''")
_COMMON_CREDENTIALS = ("github-pat", "aws-access-token", "gitlab-pat", "npm-access-token", "private-key")


class SwitchOpening(NamedTuple):
    path: tuple[str, ...]  # of the switch, under `spec`
    change: str
    witnesses: Callable[[], Iterator[Witness]]

    def closers(self) -> list[str] | None:
        return None


def switch_openings(stricter: Policy, looser: Policy) -> Iterator[SwitchOpening]:
    objections = stricter.files.deny + (stricter.files.ask if looser.containing == "ignore" else ())
    if (objections or stricter.restricts("files")) and CONTAINING.index(looser.containing) > CONTAINING.index(
        stricter.containing
    ):
        change = f"went from {stricter.containing} to {looser.containing}"
        yield SwitchOpening(("files", "containing"), change, partial(_folders, stricter))
    if stricter.deny_interpreters and not looser.deny_interpreters:
        yield SwitchOpening(("commands", "denyInterpreters"), "was turned off", partial(_inline_code, looser))
    if SECRETS.index(looser.secrets_action) > SECRETS.index(stricter.secrets_action):
        change = f"went from {stricter.secrets_action} to {looser.secrets_action}"
        yield SwitchOpening(("secrets", "action"), change, partial(_credentials, *_COMMON_CREDENTIALS))
    elif stricter.secrets_action != "off":
        for rule in looser.ignored_secrets:
            if rule not in stricter.ignored_secrets and next(_credentials(rule), None):
                yield SwitchOpening(("secrets", "ignore"), f"gained {rule}", partial(_credentials, rule))


def _folders(policy: Policy) -> Iterator[Witness]:
    """Each folder above a file that a rule objects to, or that the allow list leaves out."""
    objected = [path for rule in policy.files.deny + policy.files.ask for path in sample_paths(rule)]
    allowed = [path for rule in policy.files.allow for path in sample_paths(rule)]
    inside_allowed = [f"{folder}/{posixpath.basename(path)}" for folder in allowed[:8] for path in objected[:8]]
    for file in (*objected, *inside_allowed, *(f"{folder}/unlisted" for folder in (WORKSPACE, *allowed))):
        folder = file
        while (folder := posixpath.dirname(folder)) != "/":
            yield witness("read", written(folder))._replace(file=file)


def _inline_code(policy: Policy) -> Iterator[Witness]:
    """Where commands are restricted, the code must be made of permitted commands."""
    nested = [(line, shlex.quote(f"{line}; {line}")) for line in permitted_lines(policy)]
    lines = [*_INLINE_CODE, *(f"PAGER={code} {line}" for line, code in nested)]
    return in_permitted_folders(iter(lines), policy)


def _credentials(*rules: str) -> Iterator[Witness]:
    from kdeps_test.policy.gates.credentials import commands_with

    return (witness("command", command) for rule in rules for command in commands_with(rule))
