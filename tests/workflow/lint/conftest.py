import pytest
from support.manifests import isolated_project


@pytest.fixture
def project(tmp_path):
    yield from isolated_project(tmp_path)
