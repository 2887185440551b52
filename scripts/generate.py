"""Rewrite the parts of committed files that follow from tables in the source. With --check, only compare."""

import importlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from kdeps_test.codes import LEVELS, SUMMARIES
from kdeps_test.config.options import OF_EACH_WORKFLOW, OPTIONS, Option
from kdeps_test.report.outputs import OUTPUTS
from kdeps_test.workflow.editor.schemas import DESCRIPTIONS, editor_schema

ROOT = Path(__file__).resolve().parent.parent
SCHEMAS = ROOT / "src/kdeps_test/schemas"


def settings_schema() -> str:
    schema = json.loads((SCHEMAS / "settings.json").read_text())
    stored = {name: {"description": o.help, **o.form.schema} for name, o in OPTIONS.items() if o.in_settings}
    schema["properties"] = {name: rule for name, rule in schema["properties"].items() if name not in OPTIONS} | stored
    own = {name: schema["$defs"][name] for name in ("policySuite", "workflowSuite")}
    own["workflowSuite"]["properties"] |= {name: stored[name] for name in OF_EACH_WORKFLOW}
    schema["$defs"] = own | json.loads((SCHEMAS / "recordings.json").read_text())["$defs"]
    return json.dumps(schema, indent=2) + "\n"


def scenarios_schema() -> str:
    """A scenario's stubs are those of the settings, except that a placeholder may stand for a number or a boolean."""
    schema = json.loads((SCHEMAS / "scenarios.json").read_text())
    stub_parts = json.loads((SCHEMAS / "recordings.json").read_text())["$defs"]
    for part in stub_parts.values():
        for key, rule in part.get("properties", {}).items():
            if rule.get("type") in ("integer", "boolean"):
                description = rule.pop("description")
                part["properties"][key] = {
                    "description": description,
                    "if": {"$ref": "#/$defs/placeholder"},
                    "else": rule,
                }
    schema["$defs"] |= stub_parts
    return json.dumps(schema, indent=2) + "\n"


def described(option: Option) -> str:
    values = f" ({option.form.wanted})" if "enum" in option.form.schema else ""
    return f"{option.help}{values}." + (f" Default: {option.default}" if option.default else "")


def action_interface(composite: bool) -> Iterator[str]:
    """No input declares a default, which would beat the settings file."""
    yield "inputs:"
    for name, option in OPTIONS.items():
        yield f"  {name}:\n    description: {json.dumps(described(option))}"
    yield "outputs:"
    for name, description in OUTPUTS.items():
        yield f"  {name}:\n    description: {json.dumps(description)}"
        if composite:
            yield f"    value: ${{{{ steps.run.outputs.{name} }}}}"


def input_variables() -> Iterator[str]:
    for name in OPTIONS:
        yield f"        INPUT_{name.upper().replace('-', '_')}: ${{{{ inputs.{name} }}}}"


def options_table() -> Iterator[str]:
    yield "| Option | Value | Default | Meaning | Settings key |\n|---|---|---|---|---|"
    for name, option in OPTIONS.items():
        title = f"`{name}`" + (f", `-{option.short}`" if option.short else "")
        value = option.form.placeholder.replace("|", ", ") or "switch"
        meaning = option.help + (" (action only)" if option.action_only else "")
        yield f"| {title} | {value} | {option.default} | {meaning} | {'yes' if option.in_settings else 'no'} |"


def outputs_table() -> Iterator[str]:
    yield "| Output | Value |\n|---|---|"
    yield from (f"| `{name}` | {description} |" for name, description in OUTPUTS.items())


def codes_table(level: str) -> Iterator[str]:
    """List the finding codes of one level. A code that has a section on the page links to it."""
    sections = re.findall(r"(?m)^### (\S+)$", (ROOT / "docs/codes.md").read_text())
    yield "| Code | Meaning |\n|---|---|"
    for code in sorted(SUMMARIES):
        if LEVELS[code] == level:
            title = f"[`{code}`](#{code})" if code in sections else f"`{code}`"
            yield f"| {title} | {SUMMARIES[code]} |"


def limits_page() -> tuple[Path, str]:
    """Set each figure that a constant's name follows, as in `64 MiB<!-- system.children.MAX_OUTPUT_BYTES -->`."""

    def current_figure(match: re.Match[str]) -> str:
        value = getattr(importlib.import_module(f"kdeps_test.{match['module']}"), match["name"])
        figure = f"{value / 2**20:g} MiB" if match["unit"] else f"{value:,.12g}"
        return figure + match["comment"]

    path = ROOT / "docs/limits.md"
    figure = r"\d[\d,.]*(?P<unit> MiB)?(?P<comment><!-- (?P<module>[\w.]+)\.(?P<name>\w+) -->)"
    return path, re.sub(figure, current_figure, path.read_text())


def filled(file: str, **parts: Iterator[str]) -> tuple[Path, str]:
    """Each part replaces what stands between the lines `generated: NAME` and `end generated`."""
    text = (ROOT / file).read_text()
    for name, lines in parts.items():
        match = re.search(rf"generated: {name}\b.*\n((?:.*\n)*?).*end generated", text)
        if not match:
            raise SystemExit(f"{file} has no part `generated: {name}`")
        text = text[: match.start(1)] + "".join(f"{line}\n" for line in lines) + text[match.end(1) :]
    return ROOT / file, text


def generated() -> Iterator[tuple[Path, str]]:
    yield SCHEMAS / "settings.json", settings_schema()
    for kind in DESCRIPTIONS:
        yield SCHEMAS / f"{kind}.json", editor_schema(kind)
    yield SCHEMAS / "scenarios.json", scenarios_schema()
    yield filled("action.yml", interface=action_interface(composite=False))
    yield filled("native/action.yml", interface=action_interface(composite=True), variables=input_variables())
    yield filled("docs/options.md", options=options_table())
    yield filled("docs/action.md", outputs=outputs_table())
    yield filled(
        "docs/codes.md", errors=codes_table("error"), warnings=codes_table("warning"), notices=codes_table("notice")
    )
    yield limits_page()


def main() -> int:
    stale = False
    for path, text in generated():
        if path.read_text() == text:
            continue
        if "--check" in sys.argv:
            print(f"{path.relative_to(ROOT)} is out of date: run scripts/generate.py")
            stale = True
        else:
            path.write_text(text)
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
