"""CREATE RELATION from end to end."""

import json
import re

import pytest

import adhoc
from adhoc import AdhocError
from adhoc.model.mention import Finding
from adhoc.rank.ranker import Origin

FUNDING = """CREATE OR REPLACE RELATION funding (
  startup company KEY ASK '%s', round text KEY NULL ASK 'Which round did {startup} raise?',
  amount money ASK 'How much did {startup} raise?') KEYWORDS ('raised')"""
ASKED = "Which company raised money?"
ROUNDS = "SELECT startup, round, amount FROM funding WHERE about('battery') WITHIN 5m"


class Rounds:
    """Finds nothing but Series B when the question asks for that."""

    version = "1"

    def extract(self, relation, passages):
        rounds = "B" if "Series B" in relation.keys[0].question else "AB"
        said = rf"(?P<startup>\w+) raised (?P<amount>.+) in its (?P<round>Series [{rounds}])"
        return [
            [Finding(m.groupdict(), 0.9) for m in re.finditer(said, p.sentence)] for p in passages
        ]


@pytest.fixture
def connect(tmp_path):
    texts = [
        f"Cell{n} raised ${amount} million in its Series {letter} {when} for a battery."
        for n in range(6)
        for letter, amount, when in (("A", 5, "today"), ("A", 5, "last year"), ("B", 20, "today"))
    ]
    corpus = tmp_path / "news.jsonl"
    corpus.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    extractor = "tests.session.test_defining:Rounds"
    return lambda: adhoc.connect(tmp_path / "facts.duckdb", corpus=corpus, extractor=extractor)


def test_rounds_are_tracked_reworded_and_learned_from(connect):
    with connect() as session:
        rows = session.sql(f"{FUNDING % ASKED}; {ROUNDS}").fetchall()
        rounds = (("Series A", 5e6), ("Series B", 20e6))
        assert sorted(rows) == [(f"Cell{n}", *each) for n in range(6) for each in rounds]
    with connect() as session:
        assert session.resources.ranker(session.relations()["funding"]).origin is Origin.LEARNED
        session.sql(
            "INSERT INTO corrections SELECT min(fact_id), 'amount', 7e6 FROM funding WITHIN 0s"
        )
        with pytest.raises(AdhocError, match="your rows in corrections"):
            session.sql("DROP RELATION funding")
        assert "keeps its 12 facts" in session.sql(FUNDING % "Who raised a Series B?").notes[0]
        assert session.sql("FROM funding WHERE amount = 7e6 WITHIN 0s").row_count == 1
        session.sql("DELETE FROM corrections")
        rows = session.sql("CONTINUE WITHIN 5m").fetchall()
        assert sorted(rows) == [(f"Cell{n}", "Series B", 20e6) for n in range(6)]
