import pytest
from manifests import isolated_project


@pytest.fixture
def project(tmp_path):
    yield from isolated_project(tmp_path)
