"""Render one file, sparing kdeps' own `{{ }}` blocks and keeping the line that each line of output came from."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any

from jinja2 import BaseLoader, Environment, Template, TemplateNotFound, TemplateSyntaxError

from kdeps_test.errors import InputError
from kdeps_test.results import Finding
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.loading.jinja.gonja import Gonja, LimitError, check_size
from kdeps_test.workflow.loading.jinja.tracing import Instrumenter, Tracer
from kdeps_test.workflow.loading.sources import TEMPLATE_SUFFIX, Source, read_source

MAX_TAGS = 20_000
_RAW_ADVICE = "wrap it in `{% raw %}` and `{% endraw %}`"
# Both parts also match a start that has no end, so that the search stays linear.
_SPARED = re.compile(
    r"(?s:\{%[ \t]*raw[ \t]*%\}.*?(?:\{%[ \t]*endraw[ \t]*%\}|\Z))"
    r"|\{\{[ \t]*(?:get|set|info|input|output|file|item|loop|session|json|safe|debug|default)[ \t]*\("
    r".*?(?:(?P<closed>\}\})|$)",
    re.MULTILINE,
)
_TRIM_INSIDE_RAW = re.compile(r"(\{%-?[ \t]*raw[ \t]*)-(?=%\})|(\{%)-(?=[ \t]*endraw)")  # gonja ignores these two
_SHELL_LENGTH_OR_CLOSURE = re.compile(r"\$\{#\w|, ?\{# ?[*/%<>=!.]")


def render(source: Source, around: Surroundings, findings: list[Finding]) -> Source:
    tracer, environment = Tracer(), Gonja()
    environment.filters.update(tracer.filters())
    environment.loader = _WorkingDirectory(around.folder)
    try:
        template = _compile(environment, _SPARED.sub(_made_raw, source.text), included=False)
        text, lines = _collect(template.generate(env=dict(around.environ)), tracer)
    except LimitError as error:
        advice = "make the template smaller, or generate the file before the tests"
        raise InputError(str(error), source.at_line(tracer.line), advice, "tooLarge") from None
    except RecursionError:
        excess = f"the template's nesting is over the limit of {sys.getrecursionlimit():,} Python calls"
        advice = "look for a macro or an include that calls itself without end"
        raise InputError(excess, source.at_line(tracer.line), advice, "tooLarge") from None
    except TemplateNotFound as error:
        advice = "the path is relative to the working directory"
        raise InputError(f"there is no file {error.name} to include", source.at_line(tracer.line), advice) from None
    except Exception as error:  # a template can make Python's operators and methods raise anything
        line = error.lineno if isinstance(error, TemplateSyntaxError) else tracer.line
        message = error.message if isinstance(error, TemplateSyntaxError) else str(error)
        raise InputError(message or type(error).__name__, source.at_line(line), _advice(source), "template") from None
    findings.extend(_accidents(source, tracer))
    return Source(text, source.file, tuple(map(source.written_line, lines)))


def _made_raw(match: re.Match[str]) -> str:
    return f"{{% raw %}}{match[0]}{{% endraw %}}" if match["closed"] else match[0]


def _compile(environment: Environment, text: str, included: bool) -> Template:
    if text.count("{{") + text.count("{%") - 2 * text.count("{% endraw %}") > MAX_TAGS:
        raise LimitError(f"the template is over the limit of {MAX_TAGS:,} tags and blocks")
    tree = Instrumenter(included).visit(environment.parse(_TRIM_INSIDE_RAW.sub(r"\1\2", text)))
    return environment.from_string(tree.set_environment(environment))


class _WorkingDirectory(BaseLoader):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, environment: Environment, name: str, globals: MutableMapping[str, Any] | None = None) -> Template:
        if not os.path.isfile(self._folder / name):
            raise TemplateNotFound(name)
        return _compile(environment, read_source(self._folder / name).text, included=True)


def _collect(chunks: Iterator[str], tracer: Tracer) -> tuple[str, list[int]]:
    """Join a template's output, and give the template's line for each line of it.

    A line of output belongs to the line of the template that gave its first visible character.
    """
    parts, lines, size = [], [1], 0
    line_is_blank = True
    for chunk in chunks:
        parts.append(chunk)
        size += len(chunk)
        check_size(size)
        first, *others = chunk.split("\n")
        if line_is_blank:
            lines[-1] = tracer.line
        is_literal = chunk == tracer.written
        lines.extend(tracer.line + is_literal * number for number in range(1, len(others) + 1))
        line_is_blank = not others[-1].strip() if others else line_is_blank and not first.strip()
    return "".join(parts), lines


def _advice(source: Source) -> str:
    tag = re.search(r"\{[%#]", source.text)
    reason = ""
    if tag and not source.file.endswith(TEMPLATE_SUFFIX):
        line = source.text.count("\n", 0, tag.start()) + 1
        reason = f", because of the `{tag[0]}` on line {line}"
    return f"Jinja2 renders this file at load{reason}; if this part is meant for kdeps or a shell, {_RAW_ADVICE}"


def _accidents(source: Source, tracer: Tracer) -> Iterator[Finding]:
    exposed = _SPARED.sub(lambda match: "\n" * match[0].count("\n"), source.text)
    if comment := _SHELL_LENGTH_OR_CLOSURE.search(exposed):
        message = "`{#` opens a Jinja2 comment here, so the text up to the next `#}` is cut out before kdeps reads it"
        where = source.at_line(exposed.count("\n", 0, comment.start()) + 1)
        yield Finding("warning", "accidental-jinja", message, where, _RAW_ADVICE)
    for line, name in tracer.emptied:
        message = f"Jinja2 renders this file at load and does not know `{name}`, so `{{{{ {name} }}}}` becomes empty"
        advice = f"write `{{{{ get('{name}') }}}}`, which Jinja2 leaves alone, or {_RAW_ADVICE}"
        yield Finding("warning", "accidental-jinja", message, source.at_line(line), advice)
