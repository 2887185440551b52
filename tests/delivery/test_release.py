"""The release script against a real git remote. A script stands in for `docker buildx`, which needs a registry."""

import os
import subprocess
import sys

import pytest
import yaml
from support.command import REPOSITORY, commit_all, git, write

DIGEST = "sha256:" + "ab" * 32
DOCKER = f"""\
#!/bin/sh
echo "$@" > "$0.log"
test -z "$BUILD_FAILS" || exit 1
for word; do
  case $word in --metadata-file=*) echo '{{"containerimage.digest": "{DIGEST}"}}' > "${{word#*=}}";; esac
done
"""


@pytest.fixture
def checkout(tmp_path):
    files = {
        "action.yml": (REPOSITORY / "action.yml").read_text(),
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
    git(checkout, "switch", "--quiet", "main")
    assert "v1.2.3 is already released" in release(checkout).stderr


def test_a_failed_build_tags_nothing(checkout):
    assert release(checkout, BUILD_FAILS="1").returncode == 1
    assert git(checkout.parent / "remote", "tag") == ""


def test_both_actions_have_the_same_interface_and_pass_every_input_on():
    main, native = (yaml.safe_load((REPOSITORY / file).read_text()) for file in ("action.yml", "native/action.yml"))
    assert native["inputs"] == main["inputs"]
    assert list(native["outputs"]) == list(main["outputs"])
    assert not any("default" in declared for declared in main["inputs"].values())
    assert list(native["runs"]["steps"][0]["env"].values()) == [f"${{{{ inputs.{name} }}}}" for name in main["inputs"]]
