import pytest

from adhoc.engine.scan import shards


@pytest.fixture(autouse=True)
def notes(tmp_path, monkeypatch):
    """Each test has a folder of its own, and shards of some ten pages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "1000")
    monkeypatch.setattr(shards, "SHARD_TEXT", 6000)
    (folder := tmp_path / "notes").mkdir()
    monkeypatch.setenv("ADHOC_TEST_NOTES", str(folder))
    (tmp_path / "settings.toml").touch()
    monkeypatch.setenv("ADHOC_CONFIG", str(tmp_path / "settings.toml"))
    return folder
