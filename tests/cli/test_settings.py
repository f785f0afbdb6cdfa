import os
from pathlib import Path

import pytest

from adhoc.model.errors import UsageError
from adhoc.session.settings import load_settings


def test_options_beat_variables_which_beat_files():
    Path(os.environ["ADHOC_CONFIG"]).write_text("contact = 'me'\nformat = 'json'\nwithin = '4s'")
    Path("adhoc.toml").write_text("format = 'csv'\nstrategy = 'pages'\nwithin = '3s'\ndb = 'a.db'")
    os.environ |= {"ADHOC_WITHIN": "2s", "ADHOC_STRATEGY": "search"}
    loaded = load_settings({"within": "1s", "format": None})
    assert (loaded.within, loaded.strategy, loaded.format) == (1, "search", "csv")
    assert loaded.db == Path.cwd() / "a.db" and loaded.environment["ADHOC_CONTACT"] == "me"


def test_a_corpus_option_keeps_a_files_searches_out():
    Path("adhoc.toml").write_text("search = 'wikipedia'")
    assert load_settings({}).search == ("wikipedia",)
    assert load_settings({"corpus": ["room"]}).search == ()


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
    assert load_settings({}).environment["ADHOC_LLM_URL"] == "http://localhost:8080/v1"
