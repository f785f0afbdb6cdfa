import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from adhoc import connect
from adhoc.model.errors import UsageError
from adhoc.model.settings import Settings, current_settings, using
from adhoc.session.settings import load_settings, save_setting
from tests.cli.helpers import WEB


def test_options_beat_variables_which_beat_files():
    Path(os.environ["ADHOC_CONFIG"]).write_text("contact = 'me'\nformat = 'json'\nwithin = '4s'")
    Path("adhoc.toml").write_text("format = 'csv'\nstrategy = 'pages'\nwithin = '3s'\ndb = 'a.db'")
    os.environ |= {"ADHOC_WITHIN": "2s", "ADHOC_STRATEGY": "search"}
    loaded = load_settings({"within": "1s", "format": None})
    assert (loaded.within, loaded.strategy, loaded.format) == (1, "search", "csv")
    assert loaded.db == Path.cwd() / "a.db" and loaded.contact == "me"


def test_a_corpus_option_keeps_a_files_searches_out():
    Path("adhoc.toml").write_text("search = 'wikipedia'")
    assert load_settings({}).searches == ("wikipedia",)
    assert load_settings({"corpus": ["room"]}).searches == ()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("withn = '1s'", "unknown setting 'withn'. Did you mean 'within'"),
        ("within = 5", "not a duration"),
        ("db = 5", "must be text"),
        ("llm_key = 'x'", "ADHOC_LLM_KEY"),
        ("db = ", "cannot read .*adhoc.toml"),
    ],
)
def test_a_wrong_setting_is_named(line, words):
    Path("adhoc.toml").write_text(line)
    with pytest.raises(UsageError, match=words):
        load_settings({})


def test_a_misspelt_variable_is_an_error_and_a_strange_one_is_named(adhoc):
    os.environ["ADHOC_ZZZ"] = "1"
    done = adhoc("query", "SELECT 1", "--db", ":memory:")
    assert done.status == 0 and "ADHOC_ZZZ" in done.err
    os.environ["ADHOC_CORPSU"] = "room"
    done = adhoc("query", "SELECT 1")
    assert done.status == 2 and "ADHOC_CORPSU. Did you mean 'ADHOC_CORPUS'?" in done.err


@pytest.mark.parametrize(
    "text",
    [
        "extractor = 'mine:Reader'",
        "search = 'tavily=https://elsewhere.invalid'",
        "llm_url = 'https://elsewhere.invalid/v1'",
        "allow_private = true",
        "max_paid = 5000",
        "data_dir = 'here'",
        "corpus = '..'\nsearch = 'wikipedia'",
    ],
)
def test_a_folders_file_needs_trust_to_run_or_send_anything(text):
    del os.environ["ADHOC_DATA_DIR"]
    Path("adhoc.toml").write_text(text)
    with pytest.raises(UsageError, match="not trusted"):
        load_settings({})
    os.environ["ADHOC_CONFIG"] = "adhoc.toml"
    load_settings({})


def test_a_folders_file_may_name_servers_on_this_machine():
    Path("adhoc.toml").write_text("llm_url = 'http://localhost:8080/v1'\nllm_model = 'small'")
    assert load_settings({}).llm_url == "http://localhost:8080/v1"


def test_python_reads_the_same_settings_and_leaves_the_environment_alone():
    Path("adhoc.toml").write_text("corpus = 'room'\ndb = 'deals.duckdb'\ncontact = 'me'")
    os.environ["ADHOC_WITHIN"] = "2s"
    before = dict(os.environ)
    with connect() as session:
        assert session.settings == load_settings({})
        assert (session.settings.corpora, session.resources.web) == ((Path.cwd() / "room",), [])
    with connect(":memory:", search="gdelt", within=3, max_paid=0) as session:
        given = session.settings
        assert (given.corpora, given.searches, given.within, given.max_paid) == (
            (),
            ("gdelt",),
            3,
            0,
        )
    assert dict(os.environ) == before
    with pytest.raises(UsageError, match=r"^max_paid: -1 is not a whole number"):
        connect(max_paid=-1)


def test_a_files_cache_folder_holds_for_python(tmp_path):
    del os.environ["ADHOC_CACHE_DIR"]
    with Path(os.environ["ADHOC_CONFIG"]).open("a") as file:
        file.write(f"cache_dir = '{tmp_path / 'kept'}'")
    with connect(":memory:", corpus=WEB / "encyclopedia") as session:
        assert session.sql("FROM acquisition").row_count
    assert (tmp_path / "kept" / "indexes").is_dir()


def test_sessions_on_two_threads_keep_their_own_settings():
    both_inside = threading.Barrier(2)

    def server_of(url):
        with using(Settings(llm_url=url)):
            both_inside.wait()
            seen = current_settings().llm_url
            both_inside.wait()
        return seen

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(server_of, "ab")) == ["a", "b"]


def test_saving_a_setting_keeps_the_rest_of_the_file():
    file = Path(os.environ["ADHOC_CONFIG"])
    file.write_bytes("\ufeff# mine\r\nwithin = '4s'".encode())
    save_setting("contact", 'Zoë "Z" <zoe@analysts.example>')
    loaded = load_settings({})
    assert (loaded.within, loaded.contact) == (4, 'Zoë "Z" <zoe@analysts.example>')
    assert file.read_text(encoding="utf-8").startswith("# mine")
