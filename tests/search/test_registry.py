import pytest

from adhoc.model.errors import UsageError
from adhoc.model.settings import Settings
from adhoc.search.registry import backend_names, open_backend, open_backends

PLUGIN = """
from adhoc.search.protocol import Capabilities

class Shelf:
    name, capabilities = "shelf", Capabilities()
    search = describe = aclose = print

    def __init__(self, url):
        self.url = url

def broken(url):
    raise OSError(f"cannot reach {url}")
"""


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({}, ["wikipedia", "tavily"]),
        ({"contact": "https://social.example/@ada.b"}, ["wikipedia", "tavily"]),
        ({"contact": "Ada <ada@analysts.example>"}, ["wikipedia", "tavily", "edgar"]),
        ({"contact": "ada@analysts.example", "corpora": ("room",)}, []),
        ({"contact": "ada@analysts.example", "searches": ("gdelt", "GDELT")}, ["gdelt"]),
    ],
)
def test_the_default_searches(settings, names):
    assert [backend.name for backend in open_backends(Settings(**settings))] == names


def test_searches_that_differ_only_in_their_query_are_both_kept():
    index = "opensearch=http://127.0.0.1:9200/news"
    settings = Settings(searches=(f"{index}?text=a", f"{index}?text=b", f"{index}/?text=a"))
    assert [backend.name for backend in open_backends(settings)] == [index, f"{index} (2)"]


def test_a_name_shows_the_url_without_its_secrets():
    backend = open_backend("SearXNG=http://ada:s3cret@127.0.0.1:8888/?token=s3cret")
    assert backend.name == "searxng=http://127.0.0.1:8888"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("wikipeda", "Did you mean 'wikipedia'"),
        ("searxng", "searxng needs a URL"),
        ("searxng=", "no URL after its '='"),
        ("http://ada:s3cret@127.0.0.1/?a=b", "NAME or NAME=URL"),
        ("searxng=127.0.0.1:8888", "must look like"),
        ("searxng=ftp://ada:s3cret@127.0.0.1", "must look like"),
        ("searxng=http://ada:s3cret/@127.0.0.1", "percent-encoded"),
        ("searxng=http://ada:12/s3cret@127.0.0.1", "percent-encoded"),
        ("searxng=http://[s3cret", "must look like"),
        ("opensearch=http://ada:s3cret@127.0.0.1:9200/", "must name an index"),
        ("serper", "needs a key in SERPER_API_KEY"),
        ("edgar", "set ADHOC_CONTACT"),
    ],
)
def test_a_bad_spec_is_a_usage_error(spec, message):
    with pytest.raises(UsageError, match=message) as caught:
        open_backend(spec)
    assert "s3cret" not in str(caught.value)


def test_a_key_that_cannot_be_a_header_is_refused_unshown(monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "s3cret\nmore")
    with pytest.raises(UsageError, match=r"^TAVILY_API_KEY holds a space or a character that"):
        open_backend("tavily")


def test_installed_packages_add_backends(tmp_path, monkeypatch):
    (tmp_path / "shelf_plugin.py").write_text(PLUGIN)
    (info := tmp_path / "shelf-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: shelf\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[adhoc.search]\nshelf=shelf_plugin:Shelf\nbroken=shelf_plugin:broken\nodd=builtins:str\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert {"shelf", "gdelt"} < set(backend_names())
    assert (open_backend("shelf").url, open_backend("shelf=a=b").url) == (None, "a=b")
    with pytest.raises(UsageError, match=r"failed to start: OSError: cannot reach URL$"):
        open_backend("broken=http://ada:s3cret@127.0.0.1")
    with pytest.raises(UsageError, match="two searches call themselves 'shelf'"):
        open_backends(Settings(searches=("shelf=a", "shelf=b")))
    with pytest.raises(UsageError, match="did not give a SearchBackend"):
        open_backend("odd")
