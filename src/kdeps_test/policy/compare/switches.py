"""Edits of the switches that change decisions: `containing`, `denyInterpreters` and those of `secrets`."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kdeps_test.frozen import frozen
from kdeps_test.policy.compare.command_edits import in_permitted_folders, permitted_lines
from kdeps_test.policy.compare.edits import Edit, Entry
from kdeps_test.policy.compare.everyday import WORKSPACE
from kdeps_test.policy.compare.path_edits import sample_paths
from kdeps_test.policy.compare.witnesses import Witness, as_written, witness
from kdeps_test.policy.model import Policy

# From the strictest value to the loosest.
CONTAINING = ("deny", "ask", "ignore")
SECRETS = ("deny", "ask", "off")

_FEW = 8
_INLINE_CODE = ("python -c pass", "sh -c true", "node -e 0", "perl -e 0", "eval true", "PAGER=''")
_COMMON_CREDENTIALS = ("github-pat", "aws-access-token", "gitlab-pat", "npm-access-token", "private-key")


@frozen
class SwitchEdit(Edit):
    """A switch that was weakened. No rule can stand in for a switch, so there is never a proof."""

    switch: Entry
    witnesses: Iterable[Witness]

    def entry(self) -> Entry:
        return self.switch

    def searched_witnesses(self) -> Iterable[Witness]:
        return self.witnesses


def switch_edits(stricter: Policy, looser: Policy) -> Iterator[SwitchEdit]:
    if _weakens_containing(stricter, looser):
        yield SwitchEdit(Entry("files.containing"), _folder_reads(stricter))
    if stricter.deny_interpreters and not looser.deny_interpreters:
        yield SwitchEdit(Entry("commands.denyInterpreters"), _inline_code(looser))
    if SECRETS.index(looser.secrets_action) > SECRETS.index(stricter.secrets_action):
        yield SwitchEdit(Entry("secrets.action"), _commands_with_credentials(*_COMMON_CREDENTIALS))
    if stricter.secrets_action == "off":
        return
    for rule in looser.ignored_secrets:
        if rule not in stricter.ignored_secrets and any(_commands_with_credentials(rule)):
            yield SwitchEdit(Entry("secrets.ignore", rule), _commands_with_credentials(rule))


def _weakens_containing(stricter: Policy, looser: Policy) -> bool:
    if CONTAINING.index(looser.containing) <= CONTAINING.index(stricter.containing):
        return False
    if stricter.files.deny or stricter.restricts("files"):
        return True
    # An entry that an ask rule matches asks under `deny` as well as under `ask`.
    return looser.containing == "ignore" and bool(stricter.files.ask)


def _folder_reads(policy: Policy) -> Iterator[Witness]:
    """A read of each folder above a file that a rule objects to, or that the allow list leaves out."""
    objected = [path for rule in policy.files.deny + policy.files.ask for path in sample_paths(rule)]
    allowed = [path for rule in policy.files.allow for path in sample_paths(rule)]
    inside_allowed = [f"{folder}/{posixpath.basename(path)}" for folder in allowed[:_FEW] for path in objected[:_FEW]]
    unlisted = [f"{folder}/unlisted" for folder in (WORKSPACE, *allowed)]
    for file in objected + inside_allowed + unlisted:
        folder = posixpath.dirname(file)
        while folder != "/":
            yield replace(witness("read", as_written(folder)), file=file)
            folder = posixpath.dirname(folder)


def _inline_code(policy: Policy) -> Iterator[Witness]:
    """Commands that run inline code. Where commands are restricted, the code must be made of permitted commands."""
    lines = list(_INLINE_CODE)
    for line in permitted_lines(policy):
        code = shlex.quote(f"{line}; {line}")
        lines.append(f"PAGER={code} {line}")
    return in_permitted_folders(lines, policy)


def _commands_with_credentials(*rules: str) -> Iterator[Witness]:
    # The detection rules take long to import, and few edits touch them.
    from kdeps_test.policy.compare.credentials import commands_with  # noqa: PLC0415

    return (witness("command", command) for rule in rules for command in commands_with(rule))
