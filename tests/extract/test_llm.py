import threading
import traceback
from dataclasses import replace

import pytest

from adhoc.extract import chat, llm
from adhoc.extract.readings import Readings, read_passages
from adhoc.extract.registry import check_extractor, open_extractor
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.model.settings import current_settings, using
from tests.extract.support import ACQUISITION, HANG_UP, Reply, fails, says

PASSAGE = Passage("Deal", "", "Norvik has acquired Tessaly.")
DEAL = {"acquirer": "Norvik", "acquired": "Tessaly"}
FOUND = Readings([[Finding(DEAL, llm.CONFIDENCE)]], 0)


def read(count=1):
    return read_passages(open_extractor("llm"), ACQUISITION, [PASSAGE] * count)


def test_the_request_follows_the_protocol(server):
    assert read() == FOUND
    [(path, headers, request)] = server.requests
    assert (path, request["model"]) == ("/v1/chat/completions", "tiny")
    assert (request["temperature"], request["reasoning_effort"]) == (0, "none")
    assert request["chat_template_kwargs"] == {"enable_thinking": False}
    assert headers["Authorization"] == "Bearer sk-hush-1234"
    assert "Which company is the <acquirer> buying?" in request["messages"][0]["content"]
    form = request["response_format"]["json_schema"]
    fact = form["schema"]["properties"]["facts"]["items"]
    assert (form["strict"], fact["additionalProperties"]) == (True, False)
    assert fact["required"] == ["acquirer", "acquired", "status", "date", "price"]
    assert fact["properties"]["acquirer"] == {"type": "string"}
    assert fact["properties"]["status"]["anyOf"] == [
        {"type": "string", "enum": ["completed", "announced", "rumoured", "cancelled"]},
        {"type": "null"},
    ]


def test_text_for_a_server_on_this_machine_never_goes_to_a_proxy(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.partition("/v1")[0])
    monkeypatch.setenv("no_proxy", "")
    assert read() == FOUND
    assert server.requests[0][0] == "/v1/chat/completions"  # a proxy gets the whole address


def test_unusable_certificate_settings_are_named(server, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    with pytest.raises(AdhocError, match="proxy or certificate settings"):
        read()


def test_requests_go_several_at_once(server):
    server.gate = threading.Barrier(llm.AT_ONCE)
    assert read(llm.AT_ONCE).findings == FOUND.findings * llm.AT_ONCE
    assert not server.gate.broken


@pytest.mark.parametrize(
    "reply",
    [
        says({"facts": [DEAL]}, finish="length"),
        says('{"facts": [{"acquirer": "Nor'),
        says(None),
        says([DEAL]),
        says({"facts": ["Norvik"]}),
        says({"facts": [{**DEAL, "price": 4}]}),
        says("[" * 100_000),
        Reply(b"<html>"),
        Reply({"choices": []}),
        fails(400, "too long", "exceed_context_size_error"),
        fails(400, "'max_tokens' or 'max_completion_tokens' is past the maximum context length"),
        Reply({"object": "error", "message": "It is longer than the maximum model length"}, 400),
    ],
)
def test_a_bad_reply_fails_its_passage_and_is_not_sent_again(server, reply):
    server.script = [reply]
    assert read() == Readings([None], 0)
    assert len(server.requests) == 1


def test_a_reply_past_the_limit_fails_its_passage(server, monkeypatch):
    monkeypatch.setattr(chat, "REPLY_BYTES", 20)
    assert read() == Readings([None], 0)


def test_invented_values_are_dropped(server):
    facts = [{**DEAL, "price": "$9 million", "date": None}, {**DEAL, "acquired": "Quarrow"}]
    server.script = [says({"facts": facts})]
    assert read() == Readings(FOUND.findings, 1)


def test_passing_faults_are_retried(server):
    server.script = [fails(429), fails(503), HANG_UP]
    assert read() == FOUND


def test_retry_after_is_obeyed(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(chat.time, "sleep", pauses.append)
    server.script = [fails(429, Retry_After="30")]
    assert read() == FOUND
    assert 20 < max(pauses) <= 30


def test_the_other_name_for_the_cap_is_learned(server):
    server.script = [fails(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")]
    assert read() == FOUND
    assert {"max_tokens", "max_completion_tokens"} & set(server.requests[1][2]) == {
        "max_completion_tokens"
    }


def test_parameters_that_a_server_refuses_are_dropped_for_good(server):
    names = ["chat_template_kwargs", "temperature", "reasoning_effort", "max_tokens"]
    server.script = [fails(400, f"Use 'max_completion_tokens', not {name}") for name in names]
    assert read() == FOUND
    assert not set(names) & set(server.requests[-1][2])


def test_a_server_that_is_busy_with_one_request_gets_them_singly(server):
    server.single_slot = threading.Lock()
    assert read(8).findings == FOUND.findings * 8


def test_a_request_that_waited_too_long_in_the_servers_queue_is_sent_again(server, monkeypatch):
    monkeypatch.setattr(chat, "REPLY_SECONDS", 0.5)
    server.gate = threading.Barrier(2)  # holds the first request until the second comes
    assert read() == FOUND


def test_a_server_error_fails_one_passage_until_it_is_the_rule(server):
    server.script = [fails(500)] * chat.ATTEMPTS
    assert read() == Readings([None], 0)
    server.script = [fails(500, "out of memory")] * 200
    with pytest.raises(AdhocError, match="out of memory"):
        read(20)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (fails(401, "Incorrect key: sk-hu***234"), "refused the key"),
        (fails(429, "sk-hush-1234 is spent", "insufficient_quota"), "quota is spent"),
        (fails(429, Retry_After="3600"), "stays busy"),
        (fails(404, "no model for sk-hush-1234 \x1b[2J"), r"ADHOC_LLM_MODEL: no model for \[key\]"),
        (Reply(b"", 307, {"Location": "/elsewhere"}), "HTTP 307"),
    ],
)
def test_final_errors_name_the_cause_and_never_the_key(server, reply, message):
    server.script = [reply]
    with pytest.raises(AdhocError, match=message) as caught:
        read()
    shown = "".join(traceback.format_exception(caught.value))
    assert "sk-hu" not in shown
    assert "\x1b" not in shown
    assert len(server.requests) == 1


def test_an_unreachable_server(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(AdhocError, match="does not answer"):
        read()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", ""),
        ("MODEL", " "),
        ("URL", "localhost:8080"),
        ("URL", "http://a:b"),
        ("KEY", "a\nb"),
    ],
)
def test_bad_settings(server, monkeypatch, name, value):
    monkeypatch.setenv(f"ADHOC_LLM_{name}", value)
    changes = {} if name == "KEY" else {f"llm_{name.lower()}": value}
    settings = replace(current_settings(), **changes)
    with using(settings), pytest.raises(UsageError, match=f"ADHOC_LLM_{name}"):
        check_extractor("llm")


def test_another_model_is_another_version(server):
    first = open_extractor("llm").version
    with using(replace(current_settings(), llm_model="large")):
        assert open_extractor("llm").version != first
