import os

import pytest

from kdeps_test.errors import InputError
from kdeps_test.system import files


def test_a_file_is_replaced_through_its_link_and_keeps_its_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to("real")
    files.replace_if_unchanged(link, b"new", files.read_if_present(link))
    assert (real.read_bytes(), real.stat().st_mode & 0o777, link.is_symlink()) == (b"new", 0o640, True)
    assert sorted(os.listdir(tmp_path)) == ["link", "real"]


@pytest.mark.parametrize(("before", "said"), [(b"old", "changed while"), (None, "exists already")])
def test_an_edit_made_meanwhile_is_kept(tmp_path, before, said):
    file = tmp_path / "file"
    file.write_bytes(b"my edit")
    with pytest.raises(InputError, match=said):
        files.replace_if_unchanged(file, b"new", before)
    assert file.read_bytes() == b"my edit"
    assert os.listdir(tmp_path) == ["file"]


def test_a_file_that_was_removed_meanwhile_is_not_brought_back(tmp_path):
    with pytest.raises(InputError, match="changed while"):
        files.replace_if_unchanged(tmp_path / "file", b"new", b"old")
    assert os.listdir(tmp_path) == []
