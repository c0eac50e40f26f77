import pytest

from boardgame_envs.support import overwriting


def is_ours(content):
    return content.startswith(b"ours")


def test_our_own_file_is_written_replaced_and_removed(tmp_path):
    path = tmp_path / "result"
    for content in ("ours", "ours again"):
        assert overwriting.in_the_way(tmp_path, {"result": is_ours}) == []
        overwriting.replace(path, content, is_ours)
        assert path.read_text() == content
    assert overwriting.remove(path, is_ours) and not path.exists()


@pytest.mark.parametrize("name", ["notes", "folder", "link", "broken link"])
def test_anything_else_is_in_the_way_and_stays(tmp_path, name):
    (tmp_path / "result").write_text("ours")
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "folder").mkdir()
    (tmp_path / "link").symlink_to("result")
    (tmp_path / "broken link").symlink_to("nowhere")
    path = tmp_path / name
    before = path.lstat()
    assert overwriting.in_the_way(tmp_path, {"result": is_ours, name: is_ours}) == [path]
    with pytest.raises(overwriting.NotOursError):
        overwriting.replace(path, "ours", is_ours)
    assert not overwriting.remove(path, is_ours)
    assert (path.lstat().st_ino, path.lstat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
