"""What the actions share in reading their fields and wording their failures."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import is_dataclass, replace
from typing import Any, cast

from kdeps_test.errors import CannotRun, NotBuilt, ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.durations import Duration, parse_duration
from kdeps_test.results import Location
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.layouts import Spec, Template, layout_of


@contextmanager
def prefixed(prefix: str, location: Location | None = None) -> Iterator[None]:
    """Put kdeps' words for this step before a failure inside it."""
    try:
        yield
    except ResourceError as error:
        raise ResourceError(f"{prefix}: {error.message}", error.location or location, error.explanation) from error


def evaluate(context: ActionContext, source: str, what: str) -> str:
    with prefixed(f"failed to evaluate {what}"):
        return context.text(source)


def evaluate_templates(spec: Spec, context: ActionContext) -> Spec:
    """A copy with the fields that are marked `Template` evaluated, in the order of their declaration."""
    changes: dict[str, Any] = {}
    for member in layout_of(type(spec)).members:
        value = getattr(spec, member.name)
        if template := member.mark(Template):
            changes[member.name] = _evaluated(value, template.what, context)
        elif is_dataclass(value):
            changes[member.name] = evaluate_templates(value, context)
    return cast(Spec, replace(cast(Any, spec), **changes))


def _evaluated(value: Any, what: str, context: ActionContext) -> Any:
    if isinstance(value, str):
        return evaluate(context, value, what)
    if isinstance(value, Mapping):
        return {key: evaluate(context, text, what.format(key=key)) for key, text in value.items()}
    return [evaluate(context, text, what.format(key=index)) for index, text in enumerate(value)]


def duration(text: str | None) -> Duration | None:
    """None for what is no Go duration, which kdeps passes over everywhere."""
    try:
        return parse_duration(text or "")
    except ValueError:
        return None


def first_duration(*texts: str | None, default: int) -> Duration:
    return next((found for found in map(duration, texts) if found is not None), Duration(default))


def limit_from(environ: Mapping[str, str], variable: str) -> int:
    """A positive number from the environment, or 0."""
    text = environ.get(variable, "")
    return int(text) if re.fullmatch(r"\+?[0-9]{1,18}", text) else 0


def with_json(output: dict[str, Any]) -> dict[str, Any]:
    return output | {"json": json.encode(output)}


def error_with_detail(message: str, detail: str, location: Location | None = None) -> ResourceError:
    """A failure that the report shows with more than kdeps tells the workflow."""
    return ResourceError(message, location, f"{message}\n{detail.strip()}".strip())


def not_built(feature: str, location: Location | None) -> CannotRun:
    return NotBuilt(f"kdeps-test does not run {feature}", location)
