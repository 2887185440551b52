"""A path through a symbolic link finds the same settings."""

import pytest
from support.command import commit_all, kdeps_test, write
from support.workflows import manifest, settings_file

RESOURCES = [{"actionId": "out", "name": "Out", "apiResponse": {"response": {"stage": "{{ env('STAGE') }}"}}}]
CASE = {"name": "set up", "request": {"path": "/t/a"}, "assert": {"status": 200, "body": {"contains": "staging"}}}
ENTRY = {"env": {"STAGE": "staging"}}
PLACES = {
    "at the top": {"kdeps-test.yaml": settings_file(ENTRY, "apps/shop")},
    "between": {"kdeps-test.yaml": settings_file(), "apps/kdeps-test.yaml": settings_file(ENTRY, "shop")},
    "by a link": {"kdeps-test.yaml": settings_file(ENTRY, "alias")},
}


@pytest.fixture(params=PLACES)
def linked(request, project):
    project.write({"apps/shop/workflow.yaml": manifest(RESOURCES, [CASE]), **PLACES[request.param]})
    (project.root / "alias").symlink_to("apps/shop")
    (project.root.parent / "checkout").symlink_to(project.root)
    (project.root.parent / "shop").symlink_to(project.root / "apps/shop")
    commit_all(project.root)
    return project


@pytest.mark.parametrize("path", ["alias", "../checkout/apps/shop", "../shop/workflow.yaml", "../checkout"])
def test_the_entry_is_found(linked, path):
    done = linked.command("run", path, "--base", "main")
    assert done.returncode == 0, done.stdout


def test_exclusions_hold_through_a_link(project):
    failing = manifest(RESOURCES, [CASE])
    files = {
        "a/workflow.yaml": failing,
        "b/workflow.yaml": failing,
        "kdeps-test.yaml": settings_file(ENTRY, "a", exclude=["b"]),
    }
    (project.write(files).root.parent / "checkout").symlink_to(project.root)
    assert project.command("run", "../checkout").returncode == 0
    assert project.command("run", "--settings", "../checkout/kdeps-test.yaml").returncode == 0


@pytest.mark.parametrize(("start", "paths"), [("project/svc", []), ("elsewhere", ["link"])])
def test_settings_above_are_found_where_there_is_no_repository(tmp_path, start, paths):
    settings = settings_file(ENTRY, "svc")
    write(tmp_path, {"project/svc/workflow.yaml": manifest(RESOURCES, [CASE]), "project/kdeps-test.yaml": settings})
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/link").symlink_to(tmp_path / "project/svc")
    done = kdeps_test(tmp_path / start, "run", *paths)
    assert done.returncode == 0, done.stdout
