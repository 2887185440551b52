"""`git`: its global options, and the subcommands and settings that run something."""

import re
from itertools import dropwhile

from kdeps_test.policy.commands.analysis import ANY_WORD, Layer, Word
from kdeps_test.policy.commands.options import abbreviates, names, option_values, values
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation, by_name, joined

_GLOBAL_WITH_VALUE = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --list-cmds"

_COMMAND_OPTIONS: dict[str, dict[str, str]] = by_name(
    {
        "clone": {"long": "upload-pack", "short": "-u"},
        "fetch pull ls-remote remote": {"long": "upload-pack"},
        "push": {"long": "receive-pack exec"},
        "archive": {"long": "exec"},
        "rebase": {"long": "exec", "short": "-x"},
        "grep": {"long": "open-files-in-pager", "attached": "-O"},
        "difftool mergetool": {"long": "extcmd tool-cmd", "short": "-x"},
        "filter-branch": {
            "long": "env-filter tree-filter index-filter parent-filter msg-filter commit-filter tag-name-filter"
        },
    }
)

_KEYS_THAT_RUN = """
    alias.* core.sshcommand core.editor core.pager core.fsmonitor core.hookspath core.askpass core.gitproxy
    sequence.editor diff.external diff.*.command *.textconv filter.* merge.*.driver credential.helper
    credential.*.helper gpg.program gpg.*.program uploadpack.packobjectshook include.path includeif.*.path pager.*
    browser.*.cmd man.*.cmd difftool.*.cmd mergetool.*.cmd"""


def _git(call: Invocation) -> None:
    words, position = call.arguments, 0
    directories: list[Word] = []
    while position < len(words) and words[position].value.startswith("-"):
        text = words[position].text
        if text.startswith(("-c", "--config-env=", "--exec-path=")) or text == "--config-env":
            call.wildcard()
        if text == "-C":
            directories += [word for word in words[position + 1 : position + 2] if word.text]
        position += 2 if text in names(_GLOBAL_WITH_VALUE) else 1
    if position >= len(words):
        return
    if not words[position].fixed:
        call.wildcard()
    elif position == 0:
        _subcommand(call, words[0].text, words[1:])
    else:
        call.replacement = words[position:]
        if directories:
            call.move(directories[0] if len(directories) == 1 else ANY_WORD)


def _subcommand(call: Invocation, name: str, words: Layer) -> None:
    texts = values(words)
    if name in _COMMAND_OPTIONS:
        call.command_lines(option_values(words, **_COMMAND_OPTIONS[name]))
    elif name == "submodule" and "foreach" in texts:
        command = dropwhile(lambda word: word.value.startswith("-"), words[texts.index("foreach") + 1 :])
        call.command_lines([joined(list(command))])
    elif name == "bisect" and texts[:1] == ["run"]:
        call.sides.append(words[1:])
    elif name == "config":
        _config(call, words)


def _config(call: Invocation, words: Layer) -> None:
    operands: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if not word.fixed:
            call.wildcard()
            return
        if not word.text.startswith("-"):
            operands.append(word.text)
        elif word.text == "-f" or (
            "=" not in word.text and abbreviates(word.text, "file blob type default comment value")
        ):
            next(remaining, None)
    if len(operands) < 2 or operands[0] in names("get list unset edit rename-section remove-section"):
        return
    key = operands[1 if operands[0] == "set" and len(operands) > 2 else 0].lower()
    keys = "|".join(re.escape(pattern).replace(r"\*", ".+") for pattern in _KEYS_THAT_RUN.split())
    if re.fullmatch(keys, key, re.DOTALL):
        call.opaque("config")


PROGRAMS: dict[str, Handler] = {"git": _git}
