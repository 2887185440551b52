"""Environment variables whose value some program runs or loads."""

from kdeps_test.policy.commands.analysis import Layer, Word
from kdeps_test.policy.commands.options import names, with_text
from kdeps_test.policy.commands.programs.invocation import Effects, Origin

_COMMAND_LINES = """
    GIT_SSH_COMMAND GIT_SSH GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND GIT_ASKPASS
    SSH_ASKPASS SUDO_ASKPASS EDITOR VISUAL PAGER MANPAGER SYSTEMD_PAGER LESSOPEN LESSCLOSE BROWSER FCEDIT
    PROMPT_COMMAND"""
_OPAQUE = """
    LD_PRELOAD LD_AUDIT LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES DYLD_LIBRARY_PATH BASH_ENV ENV NODE_OPTIONS PERL5OPT
    RUBYOPT PYTHONSTARTUP JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS GIT_CONFIG_PARAMETERS GIT_CONFIG_COUNT
    GIT_EXEC_PATH GIT_TEMPLATE_DIR"""
_OPAQUE_PREFIXES = ("GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_")


def assign(name: str, value: Word, effects: Effects) -> None:
    if name in names(_COMMAND_LINES):
        effects.add_script(value, f"{name}=", Origin.VARIABLE)
    elif name in names(_OPAQUE) or name.startswith(_OPAQUE_PREFIXES):
        effects.add_opaque(f"{name}=")


def assign_leading(words: Layer, effects: Effects) -> Layer:
    """Take the `NAME=VALUE` words off the front, and return the others."""
    for position, word in enumerate(words):
        name, equals, value = word.value.partition("=")
        if not (name and equals) or name.startswith("-"):
            return words[position:]
        assign(name, with_text(word, value), effects)
    return ()
