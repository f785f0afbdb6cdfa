import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from adhoc.extract.readings import Readings, read_passages
from adhoc.extract.registry import check_extractor, open_extractor
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from tests.extract.support import ACQUISITION, RELATIONS

PASSAGE = Passage("Brindle news", "Quarrow waited.", "Norvik bought Tessaly\xa0Labs for $40m.")
DEAL = {"acquirer": "Norvik", "acquired": "Quarrow"}
DOCS = Path(__file__).parents[2] / "docs" / "extending.md"


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    yield tmp_path / "mine.py"
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    "name", ["nerual", "", "mine:", ":x", "a b:c", "./mine.py:x", "absent:x", "json.absent:x"]
)
def test_unknown_names(name):
    with pytest.raises(UsageError, match="extractor"):
        check_extractor(name)


def test_an_extractor_in_the_running_script_is_refused(monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "__spec__", None)  # as in a script or notebook
    with pytest.raises(UsageError, match="a module of its own"):
        check_extractor("__main__:Deals")


@pytest.mark.parametrize("attribute", ["Deals", "instance", "factory"])
def test_a_class_an_instance_or_a_factory_in_the_current_folder(module, attribute):
    module.write_text(
        "from tests.extract.support import Deals\ninstance = Deals()\nfactory = lambda: Deals()"
    )
    check_extractor(f"mine:{attribute}")
    assert "mine" not in sys.modules
    assert open_extractor(f"mine:{attribute}").version == f"mine:{attribute}-1"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "has no attribute 'x'"),
        ("x = 3", "is not an extractor"),
        ("class x:\n version = 1\n def extract(self): ...", "`version` string"),
        ("def x(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
    ],
)
def test_broken_modules(module, source, message):
    module.write_text(source)
    with pytest.raises(AdhocError, match=message):
        open_extractor("mine:x")


def test_the_example_in_the_docs(module):
    module.write_text(re.search(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)[1])
    passages = [Passage("", "", "Shares of Norvik Labs (NYSE: NVK) rose.")]
    readings = read_passages(open_extractor("mine:Tickers"), RELATIONS["company_ticker"], passages)
    spans = {"company": "Norvik Labs", "exchange": "NYSE", "ticker": "NVK"}
    assert readings.findings == [[Finding(spans, 0.9)]]


def read(answers):
    extractor = SimpleNamespace(version="mine", extract=lambda *_: answers)
    return read_passages(extractor, ACQUISITION, [PASSAGE])


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (None, "one item for each"),
        ([[], []], "one item for each"),
        ([Finding(DEAL, 1)], "a list of findings"),
        ([[DEAL]], "made as Finding"),
        ([[Finding(DEAL, 90)]], "confidence from 0 to 1"),
        ([[Finding(DEAL, float("nan"))]], "confidence from 0 to 1"),
        ([[Finding({**DEAL, "buyer": "Norvik"}, 1)]], "columns of acquisition.*'buyer'"),
        ([[Finding({**DEAL, "price": 40}, 1)]], "text copied from the passage for price"),
    ],
)
def test_wrong_shapes(answers, message):
    with pytest.raises(AdhocError, match=message):
        read(answers)


@pytest.mark.parametrize(
    "change",
    [
        {"acquired": None},
        {"acquired": " "},
        {"acquired": "Oxbow"},
        {"acquired": "Tess"},
        {"acquired": "waited. Norvik"},
        {"status": "done"},
    ],
)
def test_findings_that_the_passage_does_not_bear_out(change):
    assert read([[Finding(DEAL | change, 1)]]) == Readings([[]], 1)


def test_spans_are_the_passages_own_text():
    given = {"acquirer": "Brindle", "acquired": " Tessaly Labs", "price": "$4", "date": "2020"}
    kept = {"acquirer": "Brindle", "acquired": "Tessaly\xa0Labs"}
    assert read([[Finding(given, 1)]]) == Readings([[Finding(kept, 1.0)]], 0)


def test_an_extractor_that_raises():
    extractor = SimpleNamespace(version="mine", extract=lambda *_: 1 / 0)
    with pytest.raises(AdhocError, match="mine failed: ZeroDivisionError"):
        read_passages(extractor, ACQUISITION, [PASSAGE])
