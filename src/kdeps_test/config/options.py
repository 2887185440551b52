"""The one table that defines each flag of `run`, the action input and the settings key of the same name."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, Self
from urllib.parse import unquote

from kdeps_test.results import Kind, Shard
from kdeps_test.workflow.editions import EDITIONS


class Options(NamedTuple):
    paths: tuple[str, ...] = ()
    policy: str | None = None
    cases: str | None = None
    only: Kind | None = None
    filter: str = ""
    fail_fast: bool = False
    strict: bool = False
    edition: str | None = None
    junit_file: str | None = None
    json_file: str | None = None
    summary_file: str | None = None
    sarif_file: str | None = None
    settings: str | None = None
    recordings: Literal["auto", "record", "replay", "off"] = "auto"
    download_models: bool = False
    base_url: str | None = None
    base: str | None = None
    allow_loosening: bool = False
    min_coverage: float | None = None
    mutate: bool = False
    jobs: int | None = None
    shard: Shard | None = None
    api_auth_token: str | None = None
    working_directory: str | None = None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        return cls(**{name.replace("-", "_"): value for name, value in values.items()})


class Form(NamedTuple):
    """What an option's value looks like."""

    placeholder: str  # empty for a switch
    wanted: str
    schema: dict[str, Any]
    read: Callable[[str], Any]  # gives None for text of another form


def _choice(*choices: str) -> Form:
    wanted = f"{', '.join(choices[:-1])} or {choices[-1]}"
    return Form("|".join(choices), wanted, {"enum": list(choices)}, lambda text: text if text in choices else None)


def _text(placeholder: str) -> Form:
    return Form(placeholder, "text", {"type": "string", "minLength": 1}, str)


def _percent(text: str) -> float | None:
    match = re.fullmatch(r"([0-9]{1,3}(\.[0-9]+)?)%?", text)
    return float(match[1]) if match and float(match[1]) <= 100 else None


def _shard(text: str) -> Shard | None:
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text)
    return Shard(int(match[1]), int(match[2])) if match and 1 <= int(match[1]) <= int(match[2]) else None


_BOOLEANS = dict.fromkeys(("true", "True", "TRUE"), True) | dict.fromkeys(("false", "False", "FALSE"), False)

SWITCH = Form("", "true or false", {"type": "boolean"}, _BOOLEANS.get)
FILE = _text("FILE")
REPORT = FILE._replace(wanted="a file, not a folder", read=lambda text: None if text.endswith("/") else text)
PATHS = Form(
    "PATH...",
    "one path a line",
    {"type": "array", "items": FILE.schema},
    lambda text: tuple(line.strip() for line in text.splitlines() if line.strip()),
)
PERCENT = Form("PERCENT", "a number from 0 to 100", {"type": "number", "minimum": 0, "maximum": 100}, _percent)
COUNT = Form(
    "N",
    "a whole number, 1 or more",
    {"type": "integer", "minimum": 1},
    lambda text: int(text) if re.fullmatch(r"[1-9][0-9]{0,3}", text) else None,
)
SHARD = Form("I/N", "like 2/4, counted from 1", {"type": "string", "pattern": "^[0-9]+/[0-9]+$"}, _shard)
URL = Form(
    "URL",
    "an http:// or https:// address",
    {"type": "string"},
    lambda text: text if re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", text) else None,
)

BOTH: tuple[Kind, ...] = ("policy", "workflow")


class Option(NamedTuple):
    name: str
    form: Form
    help: str
    default: str = ""  # in words; `Options` holds the value
    short: str = ""
    tests: tuple[Kind, ...] = ()  # the `test` commands that take it too
    in_settings: bool = True  # a pull request can edit the settings, so some options are kept out of them
    action_only: bool = False

    def read(self, text: str) -> Any:
        if (value := self.form.read(text)) is None:
            raise ValueError(f'{self.name} is "{text}", but must be {self.form.wanted}')
        return value


def _report(name: str, what: str, default: str = "none") -> Option:
    return Option(f"{name}-file", REPORT, f"Write {what} here", default, tests=BOTH, in_settings=False)


ACTION_DEFAULTS = {"junit-file": "kdeps-test-results/junit.xml", "json-file": "kdeps-test-results/results.json"}

_TABLE = (
    Option("paths", PATHS, "Files or folders to search; one a line in the action", "."),
    Option("policy", FILE, "A policy to test; nothing else is sought unless paths are given", tests=("policy",)),
    Option("cases", FILE, "The cases file for that policy", tests=("policy",)),
    Option("only", _choice(*BOTH), "Run one kind of suite", "both", in_settings=False),
    Option("filter", _text("TEXT"), "Run the cases whose name holds this text", "all", short="k", tests=BOTH),
    Option("fail-fast", SWITCH, "Stop each suite at its first failure", "false", tests=BOTH),
    Option("strict", SWITCH, "Fail on warnings", "false", tests=BOTH),
    Option("edition", _choice(*EDITIONS), "The kdeps edition to answer as", "guessed", tests=("workflow",)),
    _report("junit", "a JUnit XML report", f"none; in the action, {ACTION_DEFAULTS['junit-file']}"),
    _report("json", "a JSON report", f"none; in the action, {ACTION_DEFAULTS['json-file']}"),
    _report("summary", "a Markdown summary"),
    _report("sarif", "a SARIF report"),
    Option("settings", FILE, "The settings file", "kdeps-test.yaml", tests=BOTH, in_settings=False),
    Option(
        "recordings",
        _choice("auto", "record", "replay", "off"),
        "Record or replay HTTP and chat calls; auto replays where a workflow has recordings",
        "auto",
        tests=("workflow",),
    ),
    Option("download-models", SWITCH, "Fetch a local model that is missing", "false", in_settings=False),
    Option("base-url", URL, "Send the workflow cases to this running server", tests=("workflow",), in_settings=False),
    Option("base", _text("REVISION"), "Fail if a policy is looser than at this git revision", in_settings=False),
    Option("allow-loosening", SWITCH, "Report what base finds, but pass", "false", in_settings=False),
    Option("min-coverage", PERCENT, "Fail if the cases reach less of any policy or workflow", tests=BOTH),
    Option("mutate", SWITCH, "Fail if a policy rule can go without any case noticing", "false", tests=("policy",)),
    Option("jobs", COUNT, "How many suites run side by side", "the number of CPUs"),
    Option("shard", SHARD, "Run one stable share of the suites", "1/1"),
    Option(
        "api-auth-token",
        _text("TOKEN"),
        "The value of KDEPS_API_AUTH_TOKEN; pass it from secrets",
        "a throwaway token",
        in_settings=False,
        action_only=True,
    ),
    Option("working-directory", _text("FOLDER"), "Where to start", ".", in_settings=False, action_only=True),
)

OPTIONS = {option.name: option for option in _TABLE}


def read_options(texts: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The values that can be read, so that the reports are still written, and the faults. Empty text is no value."""
    given, faults = {}, []
    for name, text in texts.items():
        if text and name in OPTIONS:
            try:
                given[name] = OPTIONS[name].read(text)
            except ValueError as error:
                faults.append(str(error))
    reports = [os.path.normpath(path) for name, path in given.items() if OPTIONS[name].form is REPORT]
    if len(set(reports)) < len(reports):
        faults.append("two reports have the same path; give each its own")
    return given, faults


def secrets_among(texts: Mapping[str, str]) -> list[str]:
    """The token, and the password or lone token in `base-url`, whether or not that is a valid address."""
    before_host = texts.get("base-url", "").split("://", 1)[-1].rpartition("@")[0]
    password = before_host.split(":", 1)[-1] or before_host.removesuffix(":")
    return [texts.get("api-auth-token", ""), password, unquote(password)]
