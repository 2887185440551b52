"""Environments are built by the real uv, from wheels that the tests make."""

import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.command import write
from support.probes import PYTHON_VERSION, judge

from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.workflow.actions.python_environments import Needs, ensure
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.runtime.runtime import Runtime

WITH_REQUIREMENTS = f"agentSettings: {{pythonVersion: '{PYTHON_VERSION}', requirementsFile: requirements.txt}}"


@pytest.fixture
def machine(tmp_path):
    """The variables of a machine with its own cache, on which `greeting` 1 and 2 are the only packages."""
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    for version in (1, 2):
        with zipfile.ZipFile(wheels / f"greeting-{version}-py3-none-any.whl", "w") as wheel:
            about = f"greeting-{version}.dist-info"
            wheel.writestr("greeting.py", f"VERSION = {version}")
            wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: greeting\nVersion: {version}\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{about}/RECORD", "")
    return {"XDG_CACHE_HOME": str(tmp_path / "cache"), "UV_FIND_LINKS": str(wheels), "UV_OFFLINE": "1"}


def version_seen(project, requirements, machine):
    write(project, {"requirements.txt": requirements})
    script = "import greeting; open('seen', 'w').write(str(greeting.VERSION))"
    (case,) = judge(project, [{"python": {"script": script}}], settings=WITH_REQUIREMENTS, **machine)
    assert case["status"] == "passed", case
    return (project / "seen").read_text()


def environments(tmp_path):
    return [path for path in (tmp_path / "cache/kdeps-test").iterdir() if path.is_dir()]


def test_an_environment_is_kept_until_its_requirements_change(tmp_path, machine):
    project = tmp_path / "project"
    assert version_seen(project, "greeting==1", machine) == "1"
    assert version_seen(project, "greeting==2", machine) == "2"
    no_packages = machine | {"UV_FIND_LINKS": None, "UV_NO_CACHE": "1"}
    assert version_seen(project, "greeting==1", no_packages) == "1"
    assert sorted(path.name for path in project.iterdir()) == ["requirements.txt", "seen", "workflow.yaml"]


@pytest.mark.parametrize(("file", "table"), [("pyproject.toml", "[tool.uv]"), ("uv.toml", "")])
def test_a_repositorys_pin_of_uv_is_passed_over_and_its_index_is_kept(tmp_path, machine, file, table):
    wheels = machine["UV_FIND_LINKS"]
    write(tmp_path, {file: f'{table}\nrequired-version = "==0.1.0"\nno-index = true\nfind-links = ["{wheels}"]\n'})
    assert version_seen(tmp_path / "project", "greeting", machine | {"UV_FIND_LINKS": None}) == "2"


def test_suites_share_one_build_and_a_half_built_one_is_replaced(tmp_path, machine):
    with ThreadPoolExecutor() as pool:
        seen = pool.map(lambda name: version_seen(tmp_path / name, "greeting", machine), ["one", "two"])
    assert list(seen) == ["2", "2"]
    (folder,) = environments(tmp_path)
    for path in (folder / ".finished", *folder.rglob("greeting.py")):
        path.unlink()
    assert version_seen(tmp_path / "one", "greeting", machine) == "2"


def test_requirements_that_name_another_file_are_never_stale(tmp_path, machine):
    for version in "12":
        project = write(tmp_path / "project", {"pins.txt": f"greeting=={version}"})
        assert version_seen(project, "-r pins.txt", machine) == version


def test_no_cache_folder_is_needed(tmp_path, machine):
    (tmp_path / "cache").write_text("a file where the folder would be")
    assert version_seen(tmp_path / "project", "greeting", machine) == "2"


@pytest.mark.parametrize(
    ("files", "reason"), [({"requirements.txt": "greeting==3"}, "cannot install"), ({}, "cannot read requirements.txt")]
)
def test_an_environment_that_kdeps_builds_first_stops_the_suite(tmp_path, machine, files, reason):
    project = write(tmp_path / "project", files)
    (case,) = judge(project, [{"exec": {"command": "true"}}] * 2, settings=WITH_REQUIREMENTS, **machine)
    assert case["status"] == "error"
    assert f"environment setup failed: {reason}" in case["message"]


def test_a_missing_interpreter_is_an_error_of_the_cases_that_need_it(tmp_path, machine):
    actions = [{"python": {"script": "print(1)"}}, {"exec": {"command": "true"}}]
    script, command = judge(tmp_path / "project", actions, settings="agentSettings: {pythonVersion: '3.99'}", **machine)
    assert (script["status"], command["status"]) == ("error", "passed")
    assert "uv python install 3.99" in script["help"]


def test_a_missing_uv_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "uv", None)
    around = Surroundings({"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}, tmp_path)
    runtime = Runtime(around, tmp_path, tmp_path, lambda event: None)
    with pytest.raises(InputError, match="need uv") as caught:
        ensure(Needs(PYTHON_VERSION, (), ""), runtime, Location("workflow.yaml"))
    assert caught.value.help == "install it with: pip install uv"
