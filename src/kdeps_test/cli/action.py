"""The GitHub Action: `run`, with its options in `INPUT_*` variables."""

from __future__ import annotations

import os

from kdeps_test.cli.flags import UsageError
from kdeps_test.cli.invocation import Invocation
from kdeps_test.cli.run import run
from kdeps_test.config.options import ACTION_DEFAULTS, OPTIONS
from kdeps_test.report.terminal import Console


def main(_arguments: list[str], console: Console) -> int:
    inputs = {name: _input(name) or ACTION_DEFAULTS.get(name, "") for name in OPTIONS}
    folder, refusal = inputs["working-directory"] or ".", None
    try:
        os.chdir(folder)
    except OSError as error:
        refusal = UsageError(f'working-directory is "{folder}": {error.strerror}')
    call = Invocation.of_texts(inputs, (), refusal, console)
    if call.flags.api_auth_token:
        os.environ["KDEPS_API_AUTH_TOKEN"] = call.flags.api_auth_token
    return run(call)


def _input(name: str) -> str:
    """The runner keeps a name's hyphens, which a shell cannot set; so underscores are read too."""
    variable = f"INPUT_{name.upper()}"
    return os.environ.get(variable, "").strip() or os.environ.get(variable.replace("-", "_"), "").strip()
