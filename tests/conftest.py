import os
import signal
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# A background job starts with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def own_folders(tmp_path_factory):
    """Keeps the tests out of the user's folders, and the user's settings out of them."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("ADHOC_") and not name.startswith(("ADHOC_BASE", "ADHOC_TEST")):
                patch.delenv(name)
        patch.setenv("ADHOC_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("ADHOC_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        (settings := tmp_path_factory.mktemp("settings") / "adhoc.toml").touch()
        patch.setenv("ADHOC_CONFIG", str(settings))
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        yield
