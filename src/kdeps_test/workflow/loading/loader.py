"""The steps from a path to a `Workflow`, in the order of `kdeps test`, whose words each error starts with."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.golang.durations import parse_duration
from kdeps_test.results import Finding, Location
from kdeps_test.suites import Emit, Secret
from kdeps_test.typos import likely_meant
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.host.vault import Vault
from kdeps_test.workflow.loading import cases, config, outline, settings, validation
from kdeps_test.workflow.loading.components import load_components, shipped_components
from kdeps_test.workflow.loading.config_references import ReferenceExpander
from kdeps_test.workflow.loading.edition_choice import choose_format, decode_manifest
from kdeps_test.workflow.loading.faults import prefixed
from kdeps_test.workflow.loading.files import ProjectFiles
from kdeps_test.workflow.loading.formats import Format, SettingsSections
from kdeps_test.workflow.loading.manifest import PACKAGE_SUFFIX, find_manifest
from kdeps_test.workflow.loading.other_editions import explaining_v3_chats
from kdeps_test.workflow.loading.references import check_references
from kdeps_test.workflow.loading.resources import build_resource
from kdeps_test.workflow.loading.sources import shown_name
from kdeps_test.workflow.loading.templates import render_folder, write_outputs
from kdeps_test.workflow.model import Component, Config, Fields, Resource, Workflow

Purpose = Literal["run", "test", "serve", "validate"]


@frozen
class _Project:
    """A project whose format is known, and none of whose files is decoded yet."""

    manifest: Path
    files: ProjectFiles
    written_in: Format
    config_file: Fields | None
    vault_secrets: list[str]  # those that the config file names


@frozen
class _Parsed:
    fields: Fields  # of the manifest
    settings: SettingsSections
    cases: tuple[Fields, ...]
    resources: list[Resource]
    components: dict[str, Component]


def load(
    path: Path,
    environ: Mapping[str, str],
    purpose: Purpose,
    scratch: Path,
    edition: str | None = None,
    emit: Emit | None = None,
    folder: Path | None = None,
    as_agent: bool = False,
    as_outline: bool = False,
) -> Workflow:
    """Load and validate a workflow, leaving the process and `environ` as they are.

    `Workflow.environ` is `environ` with kdeps' config file applied. Archives unpack in `scratch`. Templates include
    files from `folder`, the workflow's working directory, which is ours by default.

    `as_agent` loads it as an agency does: without its cases, and with no check beyond what running it needs.
    `as_outline` reads only what is needed to send its cases to the user's kdeps.

    | Purpose    | Outputs of templates          | Cases                                     |
    |------------|-------------------------------|-------------------------------------------|
    | `test`     | written                       | required                                  |
    | `run`      | written, each announced first | optional                                  |
    | `validate` | kept in memory                | optional                                  |
    | `serve`    | written                       | checked only as by kdeps, and not offered |
    """
    emit = emit or (lambda event: None)
    manifest = _resolve(path, scratch)
    given = Surroundings(dict(environ), folder or Path.cwd())
    runs_cases = purpose != "serve" and not as_agent
    project = _open(manifest, given, edition, runs_cases, emit, as_outline, expands_config=False)
    if project.written_in.expands_config and config.has_references(given):
        # Templates see the config, and the manifest that tells the format may be one. So this takes a second pass.
        project = _open(manifest, given, edition, runs_cases, emit, as_outline, expands_config=True)
    if purpose != "validate":
        with prefixed("failed to preprocess .j2 files: "):
            write_outputs(project.files.outputs, announce=emit if purpose == "run" else None)
    with prefixed("failed to parse workflow: "), explaining_v3_chats(project.files, project.written_in):
        parsed = _parse_outline(project, runs_cases) if as_outline else _parse(project, scratch)
    profile = _apply_profile(project, parsed)
    _announce_secrets(profile.secrets, emit)
    if runs_cases and not parsed.cases:
        _check_absent_cases(project, parsed.fields.node, required=purpose == "test")
    with prefixed("workflow validation failed: "), explaining_v3_chats(project.files, project.written_in):
        if as_agent and not as_outline:
            validation.check_graph(parsed.resources, parsed.fields["metadata"]["targetActionId"], needs_target=False)
        elif not as_outline:
            _validate(parsed, project.written_in, runs_cases)
    return _assemble(project, parsed, profile, runs_cases, edition_guessed=edition is None)


def _resolve(path: Path, scratch: Path) -> Path:
    manifest = find_manifest(path)
    if manifest.suffix != PACKAGE_SUFFIX:
        return manifest
    # tarfile is slow to import, and seldom needed.
    from kdeps_test.workflow.loading.archives import unpack  # noqa: PLC0415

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


def _open(
    manifest: Path,
    given: Surroundings,
    pinned: str | None,
    runs_cases: bool,
    emit: Emit,
    as_outline: bool,
    expands_config: bool,
) -> _Project:
    """Read the config, render the templates in memory, and tell the format."""
    around = Surroundings(dict(given.environ), given.folder)
    findings: list[Finding] = []
    expander = ReferenceExpander(given.environ, Vault(manifest.parent, given), findings)
    config_file = config.read_config(around, findings, expander if expands_config else None)
    config.fill_environment(config_file, around.environ)
    _announce_secrets([*expander.secrets, *config.secrets_in(config_file or {}, around.environ)], emit)
    with prefixed("failed to preprocess .j2 files: "):
        outputs = render_folder(manifest.parent, around, findings, runs_cases, skips_faults=as_outline)
    files = ProjectFiles(outputs, around, findings, runs_cases)
    with prefixed("failed to parse workflow: "):
        _refuse_other_kinds(files.parse(manifest, "workflow"))
    return _Project(manifest, files, choose_format(manifest, files, pinned, runs_cases), config_file, expander.secrets)


def _refuse_other_kinds(root: Node) -> None:
    kind = root.get("kind")
    if kind and kind.value in ("Component", "Agency"):
        message = f"[3] workflow schema validation failed: kind is {kind.value}, not Workflow"
        raise InputError(message, kind.location, "only a workflow has cases, so name a workflow that uses this file")


def _parse(project: _Project, scratch: Path) -> _Parsed:
    manifest, files, written_in = project.manifest, project.files, project.written_in
    fields = decode_manifest(files.parse(manifest, "workflow"), written_in)
    decoded = [*fields.entries("resources"), *files.resources_beside(manifest, written_in.resource)]
    resources = [build_resource(each, written_in) for each in decoded]
    taken = {resource.id for resource in resources}
    components: dict[str, Component] = {}
    for component, added in load_components(manifest, files, written_in, scratch):
        components[component.name] = component
        for resource in added:
            if resource.id not in taken:
                taken.add(resource.id)
                resources.append(resource)
    if written_in.edition.shipped_components:
        inside = [resource for component in components.values() for resource in component.resources]
        components = shipped_components([*resources, *inside]) | components
    return _Parsed(
        fields, written_in.find_settings(fields), fields.entries(written_in.keys.cases), resources, components
    )


def _parse_outline(project: _Project, runs_cases: bool) -> _Parsed:
    files, written_in = project.files, project.written_in
    root = files.parse(project.manifest, "workflow")
    fields = outline.read_manifest(root, written_in)
    resources = outline.read_resources(project.manifest, files, written_in)
    declared = replace(written_in.find_settings(fields), limits=Fields(root))  # kdeps keeps its own limits
    found = outline.read_cases(root, written_in) if runs_cases else ()
    return _Parsed(fields, declared, found, resources, {})


def _apply_profile(project: _Project, parsed: _Parsed) -> Config:
    name = parsed.fields["metadata"].text("name")
    declared_env = parsed.settings.agent_settings.get("env", {})
    profile = config.apply_profile(project.config_file, name, declared_env, project.files.around.environ)
    return profile._replace(secrets=(*profile.secrets, *filter(None, project.vault_secrets)))


def _check_absent_cases(project: _Project, root: Node, required: bool) -> None:
    """A near miss of the key is an error even where cases are optional, since it hides them."""
    key = project.written_in.keys.cases
    lists = [str(name) for name, node in root.children() if name != key and isinstance(node.value, list)]
    slip = likely_meant(key, lists) or likely_meant("tests", lists) or likely_meant("evals", lists)
    if slip or required:
        advice = f"is `{slip}` meant to be `{key}`?" if slip else "`kdeps-test init` writes starter cases"
        article = "an" if key.startswith("e") else "a"
        message = f"no {key} defined: add {article} {key}: list to {shown_name(project.manifest)}"
        raise InputError(message, root.nearest([slip or key]).entry_location, advice)


def _validate(parsed: _Parsed, written_in: Format, runs_cases: bool) -> None:
    with prefixed("[0] "):
        settings.check_servers(parsed.settings)
        written_in.check_settings(parsed.fields)
        target = parsed.fields["metadata"]["targetActionId"]
        validation.check_graph(parsed.resources, target, needs_target=parsed.settings.web_server is None)
    for resource in parsed.resources:
        validation.check_resource(resource, written_in)
    with prefixed("[0] "):
        cases.check_cases(parsed.cases, written_in.keys, with_details=runs_cases or written_in.closes_cases)
        check_references(parsed.resources, parsed.components, written_in)
        if runs_cases:
            cases.refuse_silent_passes(parsed.cases, written_in)


def _assemble(project: _Project, parsed: _Parsed, profile: Config, runs_cases: bool, edition_guessed: bool) -> Workflow:
    metadata, declared = parsed.fields["metadata"], parsed.settings
    return Workflow(
        name=metadata.text("name"),
        version=metadata.text("version"),
        description=metadata.text("description"),
        target=metadata.text("targetActionId"),
        resources={resource.id: resource for resource in parsed.resources},
        components=parsed.components,
        api_server=None if declared.api_server is None else settings.build_api_server(declared.api_server),
        web_server_port=None if declared.web_server is None else declared.web_server.get("portNum", 0),
        session=None if declared.session is None else settings.build_session(declared.session),
        agent_settings=settings.build_agent_settings(declared.agent_settings, parsed.components.values()),
        has_file_input="file" in declared.input.entries("sources"),
        run_timeout=int(parse_duration(declared.limits.get("timeout") or "0")),
        run_timeout_location=declared.limits.locate("timeout"),
        settings_location=declared.location,
        keys=project.written_in.keys,
        cases=tuple(map(cases.build_case, parsed.cases)) if runs_cases else (),
        config=profile,
        environ=project.files.around.environ,
        edition=project.written_in.edition,
        edition_guessed=edition_guessed,
        findings=tuple(dict.fromkeys(project.files.findings)),
        manifest=project.manifest,
        node=parsed.fields.node,
    )
