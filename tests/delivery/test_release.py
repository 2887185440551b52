"""The release script against a real git remote. A script stands in for `docker buildx`, which needs a registry."""

import os
import subprocess
import sys

import pytest
import yaml
from support.command import REPOSITORY, commit_all, git, write

DIGEST = "sha256:" + "ab" * 32
BASE_DIGEST = "sha256:" + "cd" * 32
DOCKER = f"""\
#!/bin/sh
if [ "$2" = imagetools ]; then echo '{{"digest": "{BASE_DIGEST}"}}'; exit; fi
echo "$@" > "$0.log"
cat > "$0.input"
test -z "$BUILD_FAILS" || exit 1
for word; do
  case $word in --metadata-file=*) echo '{{"containerimage.digest": "{DIGEST}"}}' > "${{word#*=}}";; esac
done
"""


@pytest.fixture
def checkout(tmp_path):
    files = {
        "action.yml": (REPOSITORY / "action.yml").read_text(),
        "Dockerfile": (REPOSITORY / "Dockerfile").read_text(),
        ".pre-commit-hooks.yaml": (REPOSITORY / ".pre-commit-hooks.yaml").read_text(),
        "src/kdeps_test/__init__.py": '__version__ = "1.2.3"',
    }
    root = commit_all(write(tmp_path / "checkout", files))
    git(tmp_path, "clone", "--quiet", "--bare", root, "remote")
    git(root, "remote", "add", "origin", tmp_path / "remote")
    git(root, "config", "user.name", "tests")
    git(root, "config", "user.email", "tests@example.com")
    (write(tmp_path, {"docker": DOCKER}) / "docker").chmod(0o755)
    return root


def release(checkout, **variables):
    env = os.environ | {"PATH": f"{checkout.parent}:{os.environ['PATH']}", **variables}
    argv = [sys.executable, REPOSITORY / "scripts/release.py", "registry.example/Org/Action"]
    return subprocess.run(argv, cwd=checkout, env=env, capture_output=True, text=True)


def test_the_tags_pin_the_digest_and_the_branch_still_builds(checkout):
    assert release(checkout).returncode == 0
    assert "--platform=linux/amd64,linux/arm64" in (checkout.parent / "docker.log").read_text()
    images = {
        name: yaml.safe_load(git(checkout.parent / "remote", "show", f"{name}:action.yml"))["runs"]["image"]
        for name in ("v1.2.3", "v1", "main")
    }
    pinned = f"docker://registry.example/org/action@{DIGEST}"
    assert images == {"v1.2.3": pinned, "v1": pinned, "main": "Dockerfile"}
    assert "v1.2.3 is already released" in release(checkout).stderr


def test_the_release_is_built_from_the_base_that_its_tag_pins(checkout):
    assert release(checkout).returncode == 0
    remote = checkout.parent / "remote"
    tagged = git(remote, "show", "v1.2.3:Dockerfile")
    assert tagged.count(f"-slim@{BASE_DIGEST}") == tagged.count("\nFROM ") == 2
    assert (checkout.parent / "docker.input").read_text().strip() == tagged
    assert git(remote, "show", "main:Dockerfile") == (REPOSITORY / "Dockerfile").read_text().strip()


def test_pre_commit_autoupdate_finds_the_release(checkout):
    assert release(checkout).returncode == 0
    config = f"repos:\n- repo: {checkout.parent / 'remote'}\n  rev: v0.0.1\n  hooks: [{{id: kdeps-test-policies}}]\n"
    project = commit_all(write(checkout.parent / "project", {".pre-commit-config.yaml": config}))
    env = os.environ | {"PRE_COMMIT_HOME": str(checkout.parent / "cache")}
    subprocess.run([sys.executable, "-m", "pre_commit", "autoupdate"], cwd=project, env=env, check=True)
    assert "rev: v1.2.3" in (project / ".pre-commit-config.yaml").read_text()


def test_a_failed_build_tags_nothing(checkout):
    assert release(checkout, BUILD_FAILS="1").returncode == 1
    assert git(checkout.parent / "remote", "tag") == ""


def test_both_actions_have_the_same_interface_and_pass_every_input_on():
    main, native = (yaml.safe_load((REPOSITORY / file).read_text()) for file in ("action.yml", "native/action.yml"))
    assert native["inputs"] == main["inputs"]
    assert list(native["outputs"]) == list(main["outputs"])
    assert not any("default" in declared for declared in main["inputs"].values())
    assert list(native["runs"]["steps"][0]["env"].values()) == [f"${{{{ inputs.{name} }}}}" for name in main["inputs"]]
