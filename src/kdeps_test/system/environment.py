"""Our own process's environment, for the few places where a workflow's begins as a copy of it."""

from __future__ import annotations

import os


def own_environment() -> dict[str, str]:
    """A copy of this process's environment variables."""
    return dict(os.environ)
