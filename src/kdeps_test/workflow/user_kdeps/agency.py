"""Which file kdeps is started on: the workflow's, or its agency's if it calls other agents."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.loading.agencies import Agency, agency_around
from kdeps_test.workflow.loading.loader import load
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.runtime.runtime import Runtime


def needed_agency(workflow: Workflow, own_file: Path, runtime: Runtime) -> Agency | None:
    """`own_file` is the workflow's manifest or package. An agent that calls no other runs alone, with events."""
    paths = (path for resource in workflow.resources.values() for path, _ in resource.node.walk())
    calls_agents = any(path[-2:] == ("agent", "name") for path in paths)
    return agency_around(own_file, Surroundings(runtime.environ, runtime.folder)) if calls_agents else None


def with_outlines_of_agents(workflow: Workflow, agency: Agency, runtime: Runtime) -> Workflow:
    """An outline comes without the other agents, whose calls may pass the proxy by."""
    agents: dict[str, Workflow] = {}
    for file in agency.agent_files():
        with suppress(InputError):
            agent = load(file, runtime.environ, "validate", runtime.scratch, as_agent=True, as_outline=True)
            agents[agent.name] = agent
    return workflow._replace(agents=agents)


def file_to_run(workflow: Workflow, agency: Agency, runtime: Runtime) -> Path:
    if agency.entry_point == workflow.name:
        return Path(agency.node.file)
    return _with_entry_point(agency, workflow.name, runtime.scratch / "agency")


def _with_entry_point(agency: Agency, name: str, folder: Path) -> Path:
    """A copy of the agency's manifest, since only its entry point serves."""
    manifest = agency.node.plain()
    manifest["metadata"] = {**manifest.get("metadata", {}), "targetAgentId": name}
    manifest["agents"] = [str(file) for file in agency.agent_files()]
    folder.mkdir(exist_ok=True)
    copy = folder / "agency.yaml"
    copy.write_text(json.dumps(manifest, ensure_ascii=False), encoding="utf-8")
    return copy
