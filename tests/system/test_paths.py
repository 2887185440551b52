"""Names of files in messages and reports."""

import ntpath
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from kdeps_test.system import paths


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("D:\\repo\\rules\\p.yaml", "rules/p.yaml"),
        ("D:\\p.yaml", "../p.yaml"),
        ("C:\\rules\\p.yaml", "C:/rules/p.yaml"),
    ],
)
def test_a_name_on_windows_has_slashes_and_may_be_on_another_drive(monkeypatch, path, name):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath))
    monkeypatch.setattr(paths, "Path", PureWindowsPath)
    assert paths.relative_name(path, "D:\\repo") == name
