import os
from unittest import mock

import pytest
from support.command import environment
from support.project import Project


@pytest.fixture
def project(tmp_path):
    """An empty project. This process gets its home and a clean environment, until the test ends."""
    made = Project(tmp_path)
    with mock.patch.dict(os.environ, environment(made.root), clear=True):
        yield made
