import subprocess

import pytest
from support.command import REPOSITORY, need_program


@pytest.fixture(scope="session")
def image():
    """The committed Dockerfile, built as it is. `.ci/base-image` provides its base where none can be pulled."""
    need_program("podman")
    subprocess.run(["podman", "build", "--quiet", "--pull=never", "--tag", "kdeps-test", REPOSITORY], check=True)
    return "localhost/kdeps-test"
