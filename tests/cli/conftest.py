import io
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from adhoc.cli.app import run
from tests.cli.helpers import ADHOC, LOOKUP, WEB


@pytest.fixture(autouse=True)
def own_folder(tmp_path, tmp_path_factory, monkeypatch):
    """No setting of the user's gets in, and no test can fall back on the web's searches."""
    config = tmp_path_factory.mktemp("config") / "adhoc.toml"
    config.write_text(f"corpus = '{WEB}'\nextractor = '{LOOKUP}'\n")
    monkeypatch.chdir(tmp_path)
    with patch.dict(os.environ, ADHOC_CONFIG=str(config)):
        os.environ.pop("COLUMNS", None)
        yield


@pytest.fixture
def adhoc(capsys, monkeypatch):
    """The whole command line but its last call, os._exit."""

    def call(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["adhoc", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = run()
        out, err = capsys.readouterr()
        assert "Traceback" not in err and "a fault in adhoc" not in err
        return SimpleNamespace(status=status, out=out, err=err)

    return call


@pytest.fixture(scope="session")
def gathered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gathered")
    (folder / "adhoc.toml").touch()
    sources = ["--corpus", WEB / "encyclopedia", "--extractor", LOOKUP]
    command = [*ADHOC, "query", "FROM acquisition", *sources]
    environment = os.environ | {"ADHOC_CONFIG": "adhoc.toml"}
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return folder / "adhoc.duckdb"


@pytest.fixture
def deals(gathered, tmp_path):
    """The default database holds the two deals of the fixtures' encyclopedia."""
    shutil.copy(gathered, tmp_path)
