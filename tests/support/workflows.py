"""Builders of a workflow's files: its manifest, in the keys of v2 or of v3, and our settings file."""

import json
import textwrap

import yaml

EVERY_PATH = "routes: [{path: /t/*, methods: [GET, POST, PUT, PATCH, DELETE]}]"
ANSWER_OK = "- {actionId: out, name: Out, apiResponse: {response: {ok: true}}}"
COMPONENT = "apiVersion: kdeps.io/v1\nkind: Component\n"

# Where v3 keeps the keys that v2 has flat.
_FLOW_KEYS = ("requires", "items", "loop", "onError")
_CHAT_KEYS = {
    "model": "model.name",
    **{key: f"model.{key}" for key in ("backend", "timeout", "streaming", "temperature", "maxTokens", "seed")},
    **{key: f"context.{key}" for key in ("prompt", "role", "messages", "scenario", "files", "contextLength")},
    "jsonResponse": "harness.output.json",
    "jsonResponseKeys": "harness.output.keys",
    "tools": "tools.list",
    "componentTools": "tools.components",
}


def manifest(resources=ANSWER_OK, tests="", settings="", server=EVERY_PATH, name="shop", v3=False):
    """The text of a manifest whose target is the resource `out`.

    Each part is YAML text, which is kept as written, comments included, or data. `server` is the content of
    `apiServer`, and `settings` is what stands beside it. With `v3`, the sections get v3's names, and so do the keys
    of `settings` and of resources that are given as data.
    """
    lines = ["apiVersion: kdeps.io/v1\n", "kind: Workflow\n"]
    lines.append(f'metadata: {{name: {name}, version: "1.0.0", targetActionId: out}}\n')
    api_server = _section("apiServer", server)
    if v3:
        deploy = dict(yaml.safe_load(_text(settings)) or {})
        if "agentSettings" in deploy:
            deploy["runtime"] = deploy.pop("agentSettings")
        session = deploy.pop("session", "")
        if not isinstance(resources, str):
            resources = [v3_resource(resource) for resource in resources]
        lines += [_section("deploy", api_server + _text(deploy)), _section("session", session)]
    else:
        lines.append(_section("settings", api_server + _text(settings)))
    lines += [_section("resources", resources), _section("evals" if v3 else "tests", tests)]
    return "".join(lines)


def v3_resource(resource):
    """A resource that is written with v2's keys, with v3's."""
    moved = {key: value for key, value in resource.items() if key not in _FLOW_KEYS}
    flow = {key: resource[key] for key in _FLOW_KEYS if key in resource}
    if flow:
        moved["flow"] = flow
    if isinstance(resource.get("chat", {}).get("prompt"), str):
        moved["chat"] = {}
        for key, value in resource["chat"].items():
            *groups, last = _CHAT_KEYS.get(key, key).split(".")
            holder = moved["chat"]
            for group in groups:
                holder = holder.setdefault(group, {})
            holder[last] = value
    return moved


def settings_file(workflow=None, folder=".", **options):
    """The text of a `kdeps-test.yaml`. `workflow` is the entry of the workflow in `folder`.

    An underscore in an option's name stands for a hyphen.
    """
    settings = {"version": 1} | {name.replace("_", "-"): value for name, value in options.items()}
    if workflow is not None:
        settings["workflows"] = {folder: workflow}
    return _text(settings)


def _section(key, part):
    text = _text(part)
    return f"{key}:\n{textwrap.indent(text, '  ')}" if text else ""


def _text(part):
    if not part:
        return ""
    if isinstance(part, str):
        return textwrap.dedent(part).strip("\n").rstrip() + "\n"
    # The trip through JSON copies shared values, which YAML would write as aliases.
    return yaml.safe_dump(json.loads(json.dumps(part)), sort_keys=False, width=10**6)
