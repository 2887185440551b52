"""Keeps a trial to its own copy of the files, and away from live models and APIs."""

from __future__ import annotations

import re
from collections.abc import Iterator, MutableMapping, Sequence
from pathlib import Path

from kdeps_test.errors import CannotRun
from kdeps_test.secrets.known import Secrets
from kdeps_test.suites import Snapshot
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.outbound.calls import Call, address
from kdeps_test.workflow.outbound.exchanges import CannedExchange
from kdeps_test.workflow.outbound.recording_file import RecordingFile
from kdeps_test.workflow.outbound.replay import Replay
from kdeps_test.workflow.outbound.varying import Varying
from kdeps_test.workflow.settings import SuiteSettings

# These would reach past our proxy, which sees only HTTP from programs that honour the proxy variables.
_REACHES_SERVERS = re.compile(
    r"\b(psql|pg_\w+|psycopg\w*|asyncpg|mysql\w*|pymysql|mariadb|redis|\w*mongo\w*|ssh|scp|sftp|rsync|nc|ncat|netcat"
    r"|socat|telnet|docker|podman|kubectl|ollama|llama\w*|sendmail|smtplib|socket|aiohttp|urllib3|grpc|http\.client"
    r"|git|noproxy|trust_env|(?i:\w+_proxy))\b|/dev/tcp"
)
# Folders in which a trial would leave files for the other trials, and for the run itself, to find.
_SHARED_FOLDER = re.compile(
    r"(?<![\w.}-])(/(tmp|var|home|root|srv|mnt|data|Users)|~|\$\{?(HOME|TMPDIR|RUNNER_TEMP)\}?)/"
)
# Built-in resource types and shipped components that act on files, run a command, or call out through the runtime.
_CONTAINED = frozenset(
    [
        "agent",
        "apiResponse",
        "calculator",
        "chat",
        "component",
        "embedding",
        "exec",
        "file",
        "httpClient",
        "http_request",
        "load_document",
        "loader",
        "python",
        "scraper",
        "searchLocal",
        "search_local",
        "sql",
        "twiml",
        "web_scraper",
    ]
)
_PATHS_OF_TOOLS = ("PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV", "HOME")


class RecordedOnly(Replay):
    """Answers from the recordings of either revision, and stops the case at any other call."""

    def __init__(self, own: RecordingFile, other: RecordingFile, varying: Varying) -> None:
        super().__init__(own, varying)
        self._other = Replay(other, varying)

    def start_case(self, name: str) -> None:
        super().start_case(name)
        self._other.start_case(name)

    def find(self, call: Call, secrets: Secrets) -> CannedExchange:
        for find in (super().find, self._other.find):
            try:
                return find(call, secrets)
            except CannotRun:
                continue
        needed = f'the live model "{call.chat.model}"' if call.chat else f"the live API at {address(call.url)}"
        raise CannotRun(f"it needs {needed}", call.location)


def move_paths(environ: MutableMapping[str, str], checkout: Path, copy: Path) -> None:
    """Make the variables that lead into the checkout lead into the copy, which holds no installed tools."""
    in_checkout = _mention_of(checkout)
    for name, value in list(environ.items()):
        if name not in _PATHS_OF_TOOLS:
            environ[name] = in_checkout.sub(lambda _: str(copy), value)


def why_uncontained(workflow: Workflow, settings: SuiteSettings, snapshot: Snapshot, scratch: Path) -> str:
    """Why the workflow's commands and files might act outside `scratch`, in which it runs; or nothing."""
    if settings.background:
        return "the workflow needs its background server"
    workflows = [workflow, *(workflow.agents or {}).values()]
    used = {action.kind for each in workflows for action in each.actions()}
    used |= {name for each in workflows for name, component in each.components.items() if component.shipped}
    if others := sorted(used - _CONTAINED):
        return f"the workflow uses `{others[0]}`"
    addresses = workflow.config.sql_connections.values() if "sql" in used else ()
    if not all(_is_own_database(each, (scratch, snapshot.top)) for each in addresses):
        return "the workflow uses a database outside its folder"
    for text in program_texts(workflows, settings):
        if _mention_of(snapshot.checkout).search(text):
            return "the workflow names the checkout by its absolute path"
        if found := _REACHES_SERVERS.search(text) or _SHARED_FOLDER.search(text):
            return f"a command uses `{found[0]}`"
    variables = [*(node.text for node in settings.env.values()), *workflow.agent_settings.env.values()]
    for value in variables:
        if found := _SHARED_FOLDER.search(value):
            return f"a variable leads into `{found[0]}`"
    return ""


def _mention_of(folder: Path) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.-]){re.escape(str(folder))}(?![\w.-])")


def _is_own_database(connection: str, own_folders: Sequence[Path]) -> bool:
    found = re.fullmatch(r"(?:sqlite3?:(?://)?|file:)+([^?]*).*", connection, re.DOTALL)
    if not found:
        return False
    file = found[1]
    return not file.startswith(("/", "~")) or any(map(Path("/", file.lstrip("/")).is_relative_to, own_folders))


def program_texts(workflows: Sequence[Workflow], settings: SuiteSettings) -> Iterator[str]:
    """The texts of the commands and other local actions, and of each script of the workflow that they name."""
    texts = [command.text for command in settings.setup]
    for workflow in workflows:
        for component in workflow.components.values():
            texts += [*component.setup_commands, *component.teardown_commands]
        for action in workflow.actions():
            if action.kind not in ("apiResponse", "chat", "httpClient"):
                texts += [node.text for _, node in action.node.walk()]
    yield from texts
    for name in set(re.findall(r"[\w./-]+\.(?:py|sh|js|rb|pl)\b", "\n".join(texts))):
        script = workflows[0].manifest.parent / name
        if script.is_file():
            yield script.read_text(encoding="utf-8", errors="replace")
