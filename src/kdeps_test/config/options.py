"""The one table that defines each flag of `run`, the action input and the settings key of the same name."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import field, replace
from typing import Any, Literal, NamedTuple, Self
from urllib.parse import unquote

from kdeps_test.frozen import frozen
from kdeps_test.report.formats import FORMATS, Format
from kdeps_test.results import EngineName, Kind, Shard
from kdeps_test.workflow.editions import EDITIONS

STANDARD_OUTPUT = "-"  # as the path of a report
# These choose the suites together, so a flag for one of them replaces all that the settings give.
_SELECTORS = frozenset(("paths", "policy", "cases"))
OF_EACH_WORKFLOW = ("edition", "engine")  # a workflow's entry in the settings can hold these too


@frozen
class Options:
    """What a run is asked to do. Each field but the last three has a row in the table below."""

    paths: tuple[str, ...] = ()
    policy: str | None = None
    cases: str | None = None
    only: Kind | None = None
    filter: str = ""
    fail_fast: bool = False
    strict: bool = False
    edition: str | None = None
    engine: EngineName | None = None  # None leaves it to the settings
    kdeps_path: str | None = None
    settings: str | None = None
    recordings: Literal["auto", "record", "replay", "off"] = "auto"
    download_models: bool = False
    base_url: str | None = field(default=None, repr=False)  # it may hold a password
    base: str | None = None
    allow_loosening: bool = False
    audit_log: str | None = None
    min_coverage: float | None = None
    mutate: bool = False
    jobs: int | None = None
    shard: Shard | None = None
    verbose: bool = False
    debug: bool = False
    api_auth_token: str | None = field(default=None, repr=False)
    working_directory: str | None = None
    reports: Mapping[str, str] = field(default_factory=dict)  # the path for each report option, such as `json-file`
    given: frozenset[str] = frozenset()  # the names of those that a flag or action input gave
    from_settings: frozenset[str] = frozenset()

    def with_flags(self, values: Mapping[str, Any]) -> Self:
        """These options and further flags, which are keyed by their names in the table."""
        return replace(self._with(values), given=self.given.union(values))

    def over(self, stored: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> Self:
        """These flags over the options of the settings, and those over a command's own defaults."""
        beaten = {*self.given, *OF_EACH_WORKFLOW}  # a suite's entry comes between the flag and the settings' value
        if self.given & _SELECTORS:
            beaten |= _SELECTORS
        taken = {name: value for name, value in {**(defaults or {}), **stored}.items() if name not in beaten}
        return replace(self._with(taken), from_settings=frozenset(taken.keys() & stored.keys()))

    def _with(self, values: Mapping[str, Any]) -> Self:
        reports = {name: path for name, path in values.items() if OPTIONS[name].form is REPORT}
        fields = {name.replace("-", "_"): value for name, value in values.items() if name not in reports}
        return replace(self, reports={**self.reports, **reports}, **fields)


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
TEXTS = _text("TEXT")  # one a line; its flag may be repeated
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


ACTION_DEFAULTS = {"junit-file": "kdeps-test-results/junit.xml", "json-file": "kdeps-test-results/results.json"}


def _report_option(report: Format) -> Option:
    in_action = ACTION_DEFAULTS.get(report.option)
    default = f"none; in the action, {in_action}" if in_action else "none"
    advice = f"{report.description}, or with - to standard output"
    return Option(report.option, REPORT, advice, default, tests=BOTH, in_settings=False)


_TABLE = (
    Option("paths", PATHS, "Files or folders to search. In the action, write one on each line", "."),
    Option("policy", FILE, "Test this policy, and nothing else unless paths are given", tests=("policy",)),
    Option("cases", FILE, "The cases file for that policy", tests=("policy",)),
    Option("only", _choice(*BOTH), "Run one kind of suite", "both", in_settings=False),
    Option(
        "filter",
        TEXTS,
        "Run the cases whose name holds this text. For several texts, repeat the flag or write one on each line",
        "all",
        short="k",
        tests=BOTH,
    ),
    Option("fail-fast", SWITCH, "Stop each suite at its first failure", "false", tests=BOTH),
    Option("strict", SWITCH, "Fail on warnings", "false", tests=BOTH),
    Option("edition", _choice(*EDITIONS), "The version of kdeps to imitate", "guessed", tests=("workflow",)),
    Option(
        "engine",
        _choice("builtin", "kdeps", "both"),
        "What runs the workflows: the built-in engine, your own kdeps, or both, which must then agree",
        "builtin",
        tests=("workflow",),
    ),
    Option("kdeps-path", FILE, "Your kdeps program", "kdeps on PATH", tests=("workflow",), in_settings=False),
    *map(_report_option, FORMATS),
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
    Option(
        "base",
        _text("REVISION"),
        "Compare with this git revision, and fail on a loosening; none turns this off",
        "on GitHub, the base of the pull request",
        in_settings=False,
    ),
    Option(
        "allow-loosening",
        SWITCH,
        "Report loosenings without failing, like the pull request label of this name",
        "false",
        in_settings=False,
    ),
    Option("audit-log", FILE, "With base: count the calls in this CyberBoar log that change", in_settings=False),
    Option(
        "min-coverage", PERCENT, "Fail if the cases reach less than this share of any policy or workflow", tests=BOTH
    ),
    Option(
        "mutate", SWITCH, "Fail if a policy rule could be removed without any case noticing", "false", tests=("policy",)
    ),
    Option("jobs", COUNT, "How many suites run side by side", "the number of CPUs"),
    Option("shard", SHARD, "Split the suites into N shards, and run shard I", "1/1"),
    Option(
        "verbose",
        SWITCH,
        "Show every case, with its requests, outputs, outgoing calls and answers",
        "false",
        short="v",
        in_settings=False,
    ),
    Option(
        "debug", SWITCH, "Show the traceback of a crash, and each suite's standard error", "false", in_settings=False
    ),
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


def read_options(texts: Mapping[str, str]) -> tuple[Options, list[str]]:
    """The flags that can be read, so that the reports are still written, and the faults. Empty text is no value."""
    values, faults = {}, []
    for name, text in texts.items():
        if text and name in OPTIONS:
            try:
                values[name] = OPTIONS[name].read(text)
            except ValueError as error:
                faults.append(str(error))
    flags = Options().with_flags(values)
    paths = [path if path.startswith("/dev/") else os.path.realpath(path) for path in flags.reports.values()]
    if len(set(paths)) < len(paths):
        faults.append("two reports have the same path; give each its own")
    if flags.base_url and flags.engine in ("kdeps", "both"):
        faults.append(f"base-url names a running server, and the engine {flags.engine} starts one; give only one")
    return flags, faults


def secrets_among(texts: Mapping[str, str]) -> list[str]:
    """The token, and the password or lone token in `base-url`, whether or not that is a valid address."""
    before_host = texts.get("base-url", "").split("://", 1)[-1].rpartition("@")[0]
    password = before_host.split(":", 1)[-1] or before_host.removesuffix(":")
    return [texts.get("api-auth-token", ""), password, unquote(password)]
