"""Which files make a workflow, and what their fields become."""

import io
import os
import pickle
import tarfile

import pytest
from support.command import write
from support.project import line_at
from support.workflows import COMPONENT, manifest

from kdeps_test.golang.json import encode
from kdeps_test.workflow.loading import archives
from kdeps_test.workflow.loading.manifest import manifest_names
from kdeps_test.workflow.loading.namespaces import namespace


def resource(name):
    return f"{{actionId: {name}, name: {name}, before: [a]}}\n"


def component(name, version="1", resources=""):
    return f"{COMPONENT}metadata: {{name: {name}, version: '{version}'}}\nresources: [{resources}]\n"


def archive(files):
    """A value that is no text is the header of a special entry."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in files.items():
            member, data = tarfile.TarInfo(name), content.encode() if isinstance(content, str) else b""
            for field, value in ({"size": len(data)} if isinstance(content, str) else content).items():
                setattr(member, field, value)
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


@pytest.mark.parametrize("winner", range(5))
def test_the_first_name_wins(project, winner):
    names = manifest_names("workflow")[winner:]
    assert project.load(dict.fromkeys(names, manifest()), "serve").manifest.name == names[0]


def test_resource_files_follow_the_inline_ones_in_name_order(project):
    names = ["b.yaml", "a.yml", ".c.yaml", "d.yaml.j2", "e.j2", "f.YAML", "g/g.yaml", "h.txt"]
    files = {f"resources/{name}": resource(name.strip(".")[0]) for name in names}
    assert list(project.load(files).resources) == ["out", "c", "a", "b", "d"]


def test_known_fields_take_their_go_types(project):
    text = manifest("""
        - actionId: out
          name: Out
          chat: {prompt: 010, streaming: on, maxTokens: 2.9, temperature: 1, files: [1.50, null, True], unknown: 1}
          apiResponse: {response: [010, on, 2024-3-9, null], headers: {A: null}}
    """)
    out = project.load(text).resources["out"]
    assert repr(out.action.fields) == repr(
        {"prompt": "010", "streaming": True, "maxTokens": 2, "temperature": 1.0, "files": ["1.50", "True"]}
    )
    assert encode(out.response.fields) == '{"headers":{"A":""},"response":[8,"on","2024-03-09T00:00:00Z",null]}'
    assert not isinstance(out.response.fields["response"][2], str)
    prompt = pickle.loads(pickle.dumps(out.action.fields["prompt"]))
    assert line_at(prompt.location).strip().startswith("chat:")


def test_properties_replace_fields_which_replace_rules(project):
    def rules(sections):
        text = manifest(f"- {{actionId: out, name: Out, before: [a], validations: {{{sections}}}}}")
        return [(rule.field, rule.minimum) for rule in project.load(text).resources["out"].validations.rules]

    assert rules("rules: [{field: a, min: 1}], fields: {}") == [("a", 1.0)]
    assert rules("rules: [{field: a}], fields: {c: {min: 1, minimum: 0}, b: }") == [("c", 0.0), ("b", None)]
    assert rules("fields: {b: {}}, properties: {d: {field: e}}") == [("d", None)]


def test_expressions_see_the_definition_with_its_zero_values(project):
    workflow = project.load(
        manifest("- {actionId: out, name: Out, before: [a], validations: {fields: {a: {minimum: 2}}}}")
    )
    out, settings = namespace(workflow, "resource")["out"], namespace(workflow, "workflow")["settings"]
    (rule,) = out["validations"]["rules"]
    values = [
        out["requires"],
        out["loop"],
        out["category"],
        rule["field"],
        rule["min"],
        settings["apiServer"]["portNum"],
    ]
    assert encode(values) == '[null,null,"","a",2,0]'


def test_a_web_server_needs_no_resources(project):
    workflow = project.load(manifest(resources="", settings="webServer: {portNum: 8080}"))
    assert (workflow.resources, workflow.web_server_port) == ({}, 8080)


def test_local_components_beat_installed_and_shipped_ones(project):
    write(project.scratch, {"a/component.yaml": component("exec", "1"), "b/component.yml": component("other")})
    os.environ["KDEPS_COMPONENT_DIR"] = str(project.scratch)
    calls = "- {actionId: out, name: Out, component: {name: exec}, after: [{component: {name: sql}}]}"
    files = {
        "workflow.yaml": manifest(calls),
        "components/x/component.yaml": component("exec", "2", resource("out") + "," + resource("inner")),
        "components/x/resources/r.yaml": resource("filed"),
        "components/empty/README.md": "",
        "components/packed.komponent": archive({"component.yaml": component("packed")}),
    }
    workflow = project.load(files)
    found = {name: (each.version, each.shipped) for name, each in workflow.components.items()}
    assert found == {"exec": ("2", False), "other": ("1", False), "packed": ("1", False), "sql": ("", True)}
    assert {name: each.component for name, each in workflow.resources.items()} == {
        "out": None,
        "inner": "exec",
        "filed": "exec",
    }
    assert [each.id for each in workflow.components["exec"].resources] == ["out", "inner"]


def test_only_the_later_edition_has_an_interface_output(project):
    files = {"components/a/component.yaml": component("a") + "interface: {output: done}\n"}
    assert project.load(files, edition="v2").components["a"].output == "done"
    assert project.refusal(files, edition="v2.15").message.endswith("the edition v2.15 has no `interface.output`")


@pytest.mark.parametrize(
    ("action", "edition"),
    [("chat: {prompt: a}", "v2"), ("exec: {}", "v2.15"), ("after: [{file: {}}]", "v2.15"), ("scraper: {}", "v2.15")],
)
def test_the_edition_is_guessed_from_the_workflows_own_actions(project, action, edition):
    files = {
        "workflow.yaml": manifest(f"- {{actionId: out, name: Out, {action}}}"),
        "components/a/component.yaml": component("a", resources="{actionId: b, name: B, exec: {}}"),
    }
    workflow = project.load(files)
    assert (workflow.edition.name, workflow.edition_guessed) == (edition, True)


def test_a_package_is_unpacked_without_its_links(project):
    files = {
        "./workflow.yaml": manifest(),
        "resources/a.yaml": resource("a"),
        "link": {"type": tarfile.SYMTYPE, "linkname": str(project.root)},
        "link/planted": "text",
    }
    workflow = project.load({"shop.kdeps": archive(files)}, path="shop.kdeps")
    assert list(workflow.resources) == ["out", "a"]
    assert workflow.manifest.is_relative_to(project.scratch)
    assert workflow.resources["a"].location.file == str(project.root / "shop.kdeps/resources/a.yaml")
    assert os.listdir(project.root) == ["shop.kdeps"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"plain text", "Not a gzipped file"),
        (archive({"workflow.yaml": manifest()})[:60], "cannot unpack shop.kdeps"),
        (archive({"a/../../b": "text"}), "invalid archive path: a/../../b"),
        (archive({"a": "1", "b": "2", "c": "3", "d": "4"}), "over the limit of 3 entries"),
        (archive({"a": {"pax_headers": {"comment": "x" * 2**21}}}), "header is over the limit of 524,288 bytes"),
        (archive({"README.md": "text"}), "workflow.yaml not found in directory"),
    ],
    ids=range(6),
)
def test_a_bad_package_is_refused(project, monkeypatch, content, message):
    monkeypatch.setattr(archives, "MAX_ARCHIVE_ENTRIES", 3)
    error = project.refusal({"shop.kdeps": content}, path="shop.kdeps")
    assert message in error.message
    assert error.location.file == str(project.root / "shop.kdeps")


def test_a_pipe_among_the_resources_is_refused_and_not_waited_for(project):
    (project.root / "resources").mkdir()
    os.mkfifo(project.root / "resources/a.yaml")
    assert project.refusal({}).message.endswith("not a regular file")
