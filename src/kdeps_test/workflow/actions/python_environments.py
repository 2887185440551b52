"""Virtual environments for `python`, built by uv and kept between runs in the user's cache folder."""

from __future__ import annotations

import fcntl
import hashlib
import os
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.suites import Progress
from kdeps_test.workflow.actions.uv_settings import arguments_to_unpin
from kdeps_test.workflow.runtime.runtime import Runtime

UV_TIMEOUT_SECONDS = 300
_FINISHED = ".finished"  # written last, so that a build that was cut short is never used
# A requirement that names other files, which can change while its own text does not.
_NAMES_FILES = re.compile(r"^\s*(-[cer]|--(constraint|editable|requirement)|[./~])|file:|\.(whl|zip|gz)\s*$", re.M)


class Needs(NamedTuple):
    version: str
    packages: tuple[str, ...]
    requirements_file: str


# A failure is kept too, so that no case spends its time on repeating it.
_OUTCOMES: WeakKeyDictionary[Runtime, dict[Needs, Path | InputError]] = WeakKeyDictionary()


def ensure(needs: Needs, runtime: Runtime, location: Location) -> Path:
    """The environment's folder. Raises `InputError` if it cannot be built."""
    outcomes = _OUTCOMES.setdefault(runtime, {})
    if needs not in outcomes:
        try:
            with runtime.off_the_clock():
                outcomes[needs] = _find_or_build(needs, runtime, location)
        except InputError as error:
            outcomes[needs] = error
    if isinstance(outcome := outcomes[needs], InputError):
        raise outcome
    return outcome


def _find_or_build(needs: Needs, runtime: Runtime, location: Location) -> Path:
    requirements = "\n".join([*needs.packages, _read_requirements(needs, runtime, location)])
    digest = hashlib.sha256(repr((needs.version, requirements)).encode()).hexdigest()[:24]
    cache = _writable_cache(runtime)
    parent = runtime.scratch if _NAMES_FILES.search(requirements) else cache or runtime.shared
    folder = parent / f"python-{digest}"
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not ((folder / _FINISHED).exists() and (folder / "bin" / "python").exists()):
            runtime.emit(Progress(f"Building an environment for Python {needs.version}"))
            shutil.rmtree(folder, ignore_errors=True)
            _build(needs, folder, {} if cache else _without_a_home(runtime), runtime, location)
            (folder / _FINISHED).touch()
    return folder


def _read_requirements(needs: Needs, runtime: Runtime, location: Location) -> str:
    if not needs.requirements_file:
        return ""
    try:
        return Path(runtime.path(needs.requirements_file)).read_text(errors="surrogateescape")
    except OSError as error:
        raise _failure(
            f"cannot read {needs.requirements_file}: {error.strerror}",
            getattr(needs.requirements_file, "location", location),
            f"requirementsFile is relative to the working directory, {runtime.folder}",
        ) from error


def _writable_cache(runtime: Runtime) -> Path | None:
    """None where the user has no home to write in, as in a container under `--user`."""
    try:
        home = Path(runtime.environ.get("HOME") or Path.home())
        folder = Path(runtime.folder, runtime.environ.get("XDG_CACHE_HOME") or home / ".cache", "kdeps-test")
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


def _without_a_home(runtime: Runtime) -> dict[str, str]:
    """The variables with which uv writes only in the run's folder."""
    interpreters = runtime.environ.get("UV_PYTHON_INSTALL_DIR") or str(runtime.shared / "interpreters")
    return {"UV_NO_CACHE": "1", "UV_PYTHON_INSTALL_DIR": interpreters}


def _build(needs: Needs, folder: Path, variables: dict[str, str], runtime: Runtime, location: Location) -> None:
    program = [_find_uv(runtime, location), "--quiet", *arguments_to_unpin(runtime.folder, runtime.scratch)]
    # uv passes over virtual environments, and so would miss the very Python that runs us.
    env = variables | {
        "PATH": os.pathsep.join([*os.get_exec_path(runtime.environ), os.path.join(sys.base_prefix, "bin")])
    }

    def uv(arguments: list[str], failure: str, help: str) -> None:
        ended = runtime.run([*program, *arguments], location=location, timeout=UV_TIMEOUT_SECONDS, env=env)
        if ended.failure:
            reason = f"uv passed its limit of {UV_TIMEOUT_SECONDS} seconds" if ended.timed_out else ended.stderr
            raise _failure(f"{failure}: {' '.join(reason.split()) or ended.failure}", location, help)

    uv(
        ["venv", "--python", needs.version, str(folder)],
        f"cannot make an environment for Python {needs.version}",
        f"install Python {needs.version} (uv python install {needs.version}), "
        "or set pythonVersion to a version that is installed",
    )
    wanted = [*needs.packages, *(["-r", needs.requirements_file] if needs.requirements_file else [])]
    if wanted:
        uv(
            ["pip", "install", "--python", str(folder), *wanted],
            "cannot install the packages",
            "check their names and versions, and that the package index can be reached",
        )


def _find_uv(runtime: Runtime, location: Location) -> str:
    try:
        from uv import find_uv_bin  # noqa: PLC0415 - it may not be installed

        return find_uv_bin()
    except (ImportError, FileNotFoundError):
        if program := runtime.which("uv"):
            return program
    raise _failure("python resources need uv, which was not found", location, "install it with: pip install uv")


def _failure(reason: str, location: Location, help: str) -> InputError:
    return InputError(f"environment setup failed: {reason}", location, help)
