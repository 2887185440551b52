"""The steps from a path to a `Workflow`, in the order of `kdeps test`, whose words each error starts with."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.schema import nearest
from kdeps_test.errors import InputError
from kdeps_test.results import Finding, Location
from kdeps_test.suites import Emit, Secret
from kdeps_test.workflow.editions import EDITIONS, Edition
from kdeps_test.workflow.loading import cases, config, edition_choice, settings, validation
from kdeps_test.workflow.loading.components import load_components, shipped_components
from kdeps_test.workflow.loading.faults import prefixed
from kdeps_test.workflow.loading.files import ProjectFiles, checked
from kdeps_test.workflow.loading.manifest import PACKAGE_SUFFIX, find_manifest
from kdeps_test.workflow.loading.references import check_references
from kdeps_test.workflow.loading.resources import build_resource
from kdeps_test.workflow.loading.sources import render_folder, shown_name, write_outputs
from kdeps_test.workflow.model import Component, Config, Fields, KeyNames, Resource, Workflow
from kdeps_test.workflow.surroundings import Surroundings

Purpose = Literal["run", "test", "serve", "validate"]


class _Parsed(NamedTuple):
    fields: Fields
    resources: list[Resource]
    components: dict[str, Component]
    edition: Edition


def load(
    path: Path,
    environ: Mapping[str, str],
    purpose: Purpose,
    scratch: Path,
    edition: str | None = None,
    emit: Emit | None = None,
    folder: Path | None = None,
) -> Workflow:
    """Load and validate a workflow, leaving the process and `environ` as they are.

    `Workflow.environ` is `environ` with kdeps' config file applied. Archives unpack in `scratch`. Templates include
    files from `folder`, the workflow's working directory, which is ours by default.

    | Purpose    | Outputs of templates          | Cases                                     |
    |------------|-------------------------------|-------------------------------------------|
    | `test`     | written                       | required                                  |
    | `run`      | written, each announced first | optional                                  |
    | `validate` | kept in memory                | optional                                  |
    | `serve`    | written                       | checked only as by kdeps, and not offered |
    """
    emit = emit or (lambda event: None)
    around = Surroundings(dict(environ), folder or Path.cwd())
    manifest = _resolve(path, scratch)
    findings: list[Finding] = []
    config_file = config.read_config(around, findings)
    config.fill_environment(config_file, around.environ)
    _announce_secrets(config.secrets_in(config_file or {}, around.environ), emit)
    with prefixed("failed to preprocess .j2 files: "):
        outputs = render_folder(manifest.parent, around, findings)
        if purpose != "validate":
            write_outputs(outputs, announce=emit if purpose == "run" else None)
    parsed = _parse(manifest, ProjectFiles(outputs, around, findings), purpose, edition, scratch)
    declared_env = parsed.fields["settings"].section("agentSettings").get("env", {})
    profile = config.apply_profile(config_file, parsed.fields["metadata"]["name"], declared_env, around.environ)
    _announce_secrets(profile.secrets, emit)
    if not parsed.fields.get("tests") and purpose != "serve":
        _check_absent_cases(parsed.fields.node, manifest, required=purpose == "test")
    with prefixed("workflow validation failed: "):
        _validate(parsed, runs_cases=purpose != "serve")
    workflow = _assemble(parsed, manifest, profile, around.environ, findings, edition_guessed=edition is None)
    if purpose == "serve":
        return workflow
    return workflow._replace(cases=tuple(map(cases.build_case, parsed.fields.entries("tests"))))


def _resolve(path: Path, scratch: Path) -> Path:
    manifest = find_manifest(path)
    if manifest.suffix != PACKAGE_SUFFIX:
        return manifest
    from kdeps_test.workflow.loading.archives import unpack

    with prefixed("failed to extract package: "):
        folder = unpack(manifest, scratch)
    try:
        return find_manifest(folder)
    except InputError as error:
        raise InputError(
            error.message.replace(str(folder), str(manifest)), Location(str(manifest)), error.help
        ) from None


def _announce_secrets(secrets: Iterable[str], emit: Emit) -> None:
    for secret in secrets:
        emit(Secret(secret))


def _parse(manifest: Path, files: ProjectFiles, purpose: Purpose, pinned: str | None, scratch: Path) -> _Parsed:
    with prefixed("failed to parse workflow: "):
        root = files.parse(manifest, "workflow")
    _refuse_component(root)
    if not (pinned and purpose == "serve"):  # to a v2 server, the keys of v3 are merely unknown
        edition_choice.refuse_v3(root)
    with prefixed("failed to parse workflow: "):
        fields = checked(root, "workflow")
        resources = [build_resource(item) for item in (*fields.entries("resources"), *files.resources_beside(manifest))]
        edition = EDITIONS[pinned] if pinned else edition_choice.guess_edition(resources, files.findings)
        taken = {resource.id for resource in resources}
        components: dict[str, Component] = {}
        for component, added in load_components(manifest, files, edition, scratch):
            components[component.name] = component
            for resource in added:
                if resource.id not in taken:
                    taken.add(resource.id)
                    resources.append(resource)
    if edition.shipped_components:
        inside = [resource for component in components.values() for resource in component.resources]
        components = shipped_components([*resources, *inside]) | components
    return _Parsed(fields, resources, components, edition)


def _refuse_component(root: Node) -> None:
    if (kind := root.get("kind")) and kind.value in ("Component", "Agency"):
        message = f"failed to parse workflow: [3] workflow schema validation failed: kind is {kind.value}, not Workflow"
        raise InputError(message, kind.location, "only a workflow has cases: name one that uses this")


def _check_absent_cases(root: Node, manifest: Path, required: bool) -> None:
    """A near miss of `tests:` is an error even where cases are optional, since it hides them."""
    lists = [str(key) for key, node in root.children() if key != "tests" and isinstance(node.value, list)]
    slip = nearest("tests", lists)
    if slip or required:
        advice = f"is `{slip}` meant to be `tests`?" if slip else "`kdeps-test init` writes starter cases"
        where = root.nearest([slip or "tests"]).entry_location
        raise InputError(f"no tests defined: add a tests: list to {shown_name(manifest)}", where, advice)


def _validate(parsed: _Parsed, runs_cases: bool) -> None:
    fields, resources, components, edition = parsed
    with prefixed("[0] "):
        settings.check_settings(fields["settings"])
        validation.check_graph(resources, fields["metadata"]["targetActionId"], "webServer" not in fields["settings"])
    for resource in resources:
        if not (edition.native_actions or resource.component):
            edition_choice.refuse_native_actions(resource)
        validation.check_resource(resource)
    with prefixed("[0] "):
        cases.check_cases(fields.entries("tests"), with_details=runs_cases or edition.checks_case_details)
        check_references(resources, components)
        if runs_cases:
            cases.refuse_silent_passes(fields.entries("tests"))


def _assemble(
    parsed: _Parsed,
    manifest: Path,
    profile: Config,
    environ: Mapping[str, str],
    findings: list[Finding],
    edition_guessed: bool,
) -> Workflow:
    metadata, declared = parsed.fields["metadata"], parsed.fields["settings"]
    return Workflow(
        name=metadata.text("name"),
        version=metadata.text("version"),
        description=metadata.text("description"),
        target=metadata.text("targetActionId"),
        resources={resource.id: resource for resource in parsed.resources},
        components=parsed.components,
        api_server=settings.build_api_server(declared["apiServer"]) if "apiServer" in declared else None,
        web_server_port=declared["webServer"].get("portNum", 0) if "webServer" in declared else None,
        session=settings.build_session(declared["session"]) if "session" in declared else None,
        agent_settings=settings.build_agent_settings(declared.section("agentSettings"), parsed.components.values()),
        has_file_input="file" in declared.section("input").entries("sources"),
        run_timeout=0,
        run_timeout_location=declared.locate(),
        settings_location=declared.locate(),
        keys=KeyNames("test", "tests", "settings.apiServer", "settings.agentSettings", "", {}),
        cases=(),
        config=profile,
        environ=environ,
        edition=parsed.edition,
        edition_guessed=edition_guessed,
        findings=tuple(dict.fromkeys(findings)),
        manifest=manifest,
        node=parsed.fields.node,
    )
