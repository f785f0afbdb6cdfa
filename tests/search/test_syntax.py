import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.names.search_names import bare_name
from adhoc.search.protocol import KeywordQuery
from adhoc.search.syntax import Syntax

PIECES = [*"\"“”-+!:<>()*?~^|\\%&'. \n\ud83d", " OR ", " NOT ", "site:", "ink", "Zoë", "東京", "42"]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text()
tuples = st.lists(texts, max_size=4).map(tuple)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("The Orla Tool Co., Ltd.", '"Orla Tool"'),
        ("Fenwick & Dunmore", '"Fenwick & Dunmore"'),
        ("L’Encre-Bleue S.A.", '"L\'Encre-Bleue"'),
        ('-ink" OR site:x.example !wp', '"ink or site x.example wp"'),
        ("स्याही", '"स्याही"'),
    ],
)
def test_a_name_is_one_phrase(name, text):
    assert Syntax().write(KeywordQuery(name)) == text


@pytest.mark.parametrize(
    ("name", "bare"),
    [
        ("Orla GmbH & Co. KG", "Orla"),
        ("Orla,Inc.", "Orla"),
        ("Orla Pvt. Ltd.", "Orla"),
        ("AG", "AG"),
        ("Co Op", "Co Op"),
        ("Orla Mills Company (The)", "Orla Mills"),
        ("Orla Mills Co., THE ", "Orla Mills"),
        ("Orla Inc. (Class A)", "Orla"),
        ("Orla Company (The) (Class B)", "Orla"),
        ("Orla, Class C", "Orla"),
        ("First Class A", "First Class A"),
        ("Orla (Tarn)", "Orla"),
        ("(The)", "(The)"),
    ],
)
def test_legal_forms_are_not_required(name, bare):
    assert bare_name(name) == bare


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        (41, '"Orla Mills" wool (bought OR "sold to")'),
        (30, '"Orla Mills" wool bought'),
        (17, '"Orla Mills" wool'),
        (12, '"Orla Mills"'),
        (8, '"Orla"'),
    ],
)
def test_a_long_query_loses_its_least_important_parts(limit, text):
    query = KeywordQuery("Orla Mills", ("wool",), ("bought", "sold to", "took over"))
    assert Syntax(limit).write(query) == text


@settings(derandomize=True, max_examples=150, deadline=None)
@given(texts, tuples, tuples, st.integers(5, 80), st.booleans())
def test_text_never_becomes_an_operator(name, topics, keywords, limit, quotes):
    syntax = Syntax(limit, quote_name=quotes, quote_others=quotes, group="{}", either=" ")
    text = syntax.write(KeywordQuery(name, topics, keywords))
    assert len(text) <= limit
    assert text.isprintable()
    assert text.count('"') % 2 == 0 if quotes else '"' not in text
    assert not re.search(r"[“”+!:<>()*?~^|\\%]|(^|[ \"])-|(^|[ \"])(OR|NOT|AND)($|[ \"])", text)
