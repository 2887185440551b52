"""Both Jinja2 passes. The expected texts are what kdeps v2.15.1 rendered."""

import os
from pathlib import Path

import pytest
from support.command import write
from support.project import line_at
from support.workflows import COMPONENT, manifest

from kdeps_test.errors import InputError
from kdeps_test.suites import Temporary
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.loading.loader import load
from kdeps_test.workflow.loading.sources import Source
from kdeps_test.workflow.loading.templates import rendered


def render(text):
    return rendered(Source(text, "t.j2"), Surroundings(dict(os.environ), Path.cwd()), []).text


@pytest.fixture(autouse=True)
def variables(project, monkeypatch):
    monkeypatch.chdir(project.root)
    os.environ["SEVEN"] = "7"


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ n + 1 }} {{ '7' + 1 }} {{ '7' - 1 }} {{ '7' * 2 }} {{ 2 * '7' }}", "1 71 6 77 14"),
        ("{{ 4 / 2 }} {{ -7 // 2 }} {{ -7 % 3 }} {{ 2 ** 3 }} {{ 2.5 | round }}", "2.0 -3 -1 8.0 3.0"),
        ("{{ none }}{{ env.UNSET }}{{ env.get('UNSET') }}{{ env.UNSET | upper }}{{ env.UNSET ~ 'x' }}", "x"),
        ("{{ [none, 1, 'a', true, 2.0] }} {{ ['a'] | map('upper') }}", "[, 1, 'a', True, 2.0] ['A']"),
        ("{{ env.UNSET is none }} {{ env.UNSET == '' }} {{ none is defined }}", "True False False"),
        ("{{ env.SEVEN > 10 }} {{ env.SEVEN == 7 }} {{ 'a' in env.UNSET }}", "True False False"),
        ("{{ a.b.c | default('x') }} {{ env.UNSET.split(',') | default('d') }} {{ a.b is defined }}", "x d False"),
        ("{{ {'b': [1, 2], 'a': 'é<'} | tojson }}", '{"a":"é\\u003c","b":[1,2]}'),
        ("{% for k, v in {'b': 1, 'a': 2}.items() %}{{ k }}={{ v }};{% endfor %}", "a=2;b=1;"),
        ("{% for k, v in {'b': 1, 'a': 2} %}{{ k }}={{ v }};{% endfor %}", "b=1;a=2;"),
        ("{% for x in env.UNSET %}a{% else %}empty{% endfor %}", "empty"),
        ("{% macro m(a, b='B') %}{{ a }}{{ b }}{% endmacro %}{{ m(1) }}{{ m(1, b=2) }}", "1B12"),
        ("{% set b %}hi {{ 1 }}{% endset %}{{ b | upper }}", "HI 1"),
        ("{{ get('a') | upper }} {{info ('b')}} {{ q }}", "{{ get('a') | upper }} {{info ('b')}} "),
        ("{% raw %}{{ get('a') }} {{ q }}{% endraw %}", "{{ get('a') }} {{ q }}"),
        ("a {%- raw -%} x {%- endraw -%} b", "a x b"),
        ("a\r\n  {% if true %}\nb{% endif %}\n\n", "a\n  \nb\n"),
        ("{% include 'part.txt' %}", "part 7"),
    ],
)
def test_renders_as_gonja(project, template, text):
    write(project.root, {"part.txt": "part {{ env.SEVEN }}\n"})
    assert render(template) == text


@pytest.mark.parametrize(
    "template",
    [
        *("{{ request.path }}", "{{ item.current() }}", "{{ len(get('a')) }}", "{{ env('X') }}", "${#x}"),
        *("{{ a ? b : c }}", "{{ a ?? b }}", "{{ a && b }}", "{%- raw -%} {{ get('a') }} {%- endraw -%}"),
        *("{% set x = a.b %}", "{{ a.b | upper | default('y') }}", "{{ env.UNSET | trim }}", "{% set a, b = 1, 2 %}"),
        *("{{ 'a'.replace('a', 'b') }}", "{{ 'a b'.split() }}", "{{ ['a' if true else 'b'] }}"),
        *("{% include 'missing.txt' %}", "{{ ''.__class__.__mro__ }}", "{{ 1 // 0 }}"),
    ],
)
def test_fails_at_its_line(template):
    with pytest.raises(InputError) as caught:
        render(f"{{% if true %}}\n{{{{ 1 }}}}{{% endif %}}\n{template}\nend\n")
    assert caught.value.location.line == 3


@pytest.mark.parametrize(
    "template",
    [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% for a in range(99999) %}{{ 'x' * 99999 }}{% endfor %}",
        "{{ 'x' * 99999999999 }}",
        "{{ 'x' | center(99999999999) }}",
        "{% set a = 'x' * 999999 %}{{ a | replace('x', a) }}",
        "{% set n = namespace(a='x') %}{% for i in range(99) %}{% set n.a = n.a ~ n.a %}{% endfor %}",
        "{{ 1 }}" * 20_001,
        "{{ '%99999999999d' | format(1) }}",
        "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}",
    ],
    ids=range(9),
)
def test_a_runaway_template_meets_a_limit(template):
    with pytest.raises(InputError, match="over the limit of"):
        render(template)


@pytest.mark.parametrize("name", ["a.yaml", "a.yaml.j2"])
def test_lines_point_into_the_template(project, name):
    template = """
        {# two
           lines #}
        {% set word = 'a' -%}

        actionId: a
        name: A
        before:
        {%- for n in range(3) %}
          - step {{ n }}
        {%- endfor %}
        {% if false %}
          - never
        {% endif %}
          {{ '- computed' }}
          - "{{ get('kept') }}"
    """
    resource = project.load({f"resources/{name}": template}).resources["a"]
    assert resource.location.file.endswith(name)
    lines = [line_at(place).strip() for place in (resource.location, *(step.location for step in resource.before))]
    assert lines == ["actionId: a", *["- step {{ n }}"] * 3, "{{ '- computed' }}", "- \"{{ get('kept') }}\""]


def test_a_file_without_tags_is_not_rendered(project):
    text = manifest("- {actionId: out, name: '{{ env.SEVEN }}', before: [a]}")
    assert project.load(text).resources["out"].name == "{{ env.SEVEN }}"
    assert project.load("{# on #}\n" + text).resources["out"].name == "7"


def test_run_announces_each_output_before_writing_it(project):
    templates = {"data/a.sh.j2": "{{ env.SEVEN }}\n", "kept.j2": "new", "kept": "new", ".git/b.j2": "{{ a.b }}"}
    write(project.root, {"workflow.yaml": manifest(), **templates})
    (project.root / "data/a.sh.j2").chmod(0o755)
    output, seen = project.root / "data/a.sh", []
    load(project.root, os.environ, "run", project.scratch, emit=lambda event: seen.append((event, output.exists())))
    assert [entry for entry in seen if isinstance(entry[0], Temporary)] == [(Temporary(output), False)]
    assert (output.read_text(), os.access(output, os.X_OK), (project.root / "kept").read_text()) == ("7", True, "new")


@pytest.mark.parametrize(("purpose", "written"), [("serve", True), ("validate", False)])
def test_other_commands_render_alike_and_announce_nothing(project, purpose, written):
    files = {
        "resources/a.yaml.j2": "actionId: a\nname: {{ env.SEVEN }}a\nbefore: [a]",
        "components/c/component.yaml.j2": COMPONENT + "metadata: {name: c{{ env.SEVEN }} }",
    }
    workflow = project.load(files, purpose)
    assert (workflow.resources["a"].name, list(workflow.components)) == ("7a", ["c7"])
    assert (project.root / "resources/a.yaml").exists() == written
    assert not [event for event in project.events if isinstance(event, Temporary)]


def test_a_broken_template_is_fatal_even_with_an_output(project):
    error = project.refusal({"a.j2": "{{ a.b }}", "a": "old"})
    assert error.message.startswith("failed to preprocess .j2 files: ")
