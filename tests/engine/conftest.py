import pytest

import adhoc
from tests.conftest import ROOT

WEB = ROOT / "fixtures" / "web"
BOUGHT = {"Quillbase", "Zephyrine", "Fjellvik", "Orthalis", "Brindlewood", "Tarnhill"}


def first_words(names):
    return {name.split()[0].title() for name in names}


@pytest.fixture
def connect(tmp_path):
    """Opens sessions on one database, on the fixtures unless a search is given."""
    sessions = []

    def open_session(extractor="tests.lookup:Lookup", **options):
        if "search" not in options:
            options.setdefault("corpus", WEB)
        sessions.append(adhoc.connect(tmp_path / "facts.duckdb", extractor=extractor, **options))
        return sessions[-1]

    yield open_session
    for session in sessions:
        session.close()
