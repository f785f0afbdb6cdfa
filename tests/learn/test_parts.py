import codecs
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from adhoc import AdhocError
from adhoc.extract.patterns.arguments import Form
from adhoc.extract.patterns.sorts import Sort, sorts_for
from adhoc.learn.merging import Contexts
from adhoc.learn.occurrences import FindMatches, FindPairs, Occurrence
from adhoc.learn.pattern_choice import Shape, choose_patterns
from adhoc.learn.pronto_filters import pmi1, pmi2, pmi3
from adhoc.lists.seeds import seeds_in_file
from adhoc.model.page import Page, Passage
from adhoc.model.patterns import ANY, TOKEN, Pattern, plain_tokens, read_pattern
from adhoc.model.relation import ColumnType

COLUMNS = ("city", "country")
PLACES = (ColumnType.PLACE, ColumnType.PLACE)
SEEDS = [("São Paulo", "Brazil"), ("Washington, D.C.", "United States")]
QUICK = settings(derandomize=True, max_examples=60, deadline=None)


def occurrence(first, second, middle, left=("<s>",), right=(".",), url="u"):
    context = Pattern(tuple(left), tuple(middle), tuple(right), False)
    return Occurrence((first, second), (first, second), context, url, Passage("", "", ""))


@pytest.mark.parametrize(
    "text",
    [
        'city,country\nSão Paulo,Brazil\n"Washington, D.C.",United States\n',
        'São Paulo,Brazil\r\n"Washington, D.C.", United States',
        "\ufeffsep=;\nCity;Country\n São Paulo ;Brazil\n;\nWashington, D.C.;United States\n",
        "São Paulo\tBrazil\t\n\nWashington, D.C.\tUnited States\t\nSão Paulo\tBrazil\t\n",
        "My seeds\n\nCountry|City\nBrazil|São Paulo\nUnited States|Washington, D.C.\nPeru|\n",
        '# two\n,City name,Country\n,São Paulo,Brazil\n,"Washington, D.C.",United States\n',
        '"São\nPaulo",Brazil\n"Washington, D.C.",United States\n',
        "São Paulo -> Brazil\rWashington, D.C. -> United States\r",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_seeds_are_read_as_people_save_them(tmp_path, text, encoding):
    (file := tmp_path / "seeds.csv").write_bytes(text.encode(encoding))
    assert seeds_in_file(str(file), COLUMNS) == SEEDS


def test_seeds_are_read_from_a_sheet(tmp_path):
    book = Workbook()
    for row in [("Seeds",), (), COLUMNS, *SEEDS]:
        book.active.append(row)
    book.save(file := tmp_path / "seeds.xlsx")
    assert seeds_in_file(str(file), COLUMNS) == SEEDS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Lima,Peru\nWashington, D.C.,United States\n", "a row with 3"),
        (b"city,country,size\nLima,Peru,9\n", "a row with 3"),
        (b"Lima\nOslo\n", "a row with 1"),
        (codecs.encode("São Paulo,Brazil", "utf-16-le"), "not UTF-8"),
    ],
)
def test_seeds_that_cannot_be_read_say_why(tmp_path, content, message):
    (file := tmp_path / "seeds.csv").write_bytes(content)
    with pytest.raises(AdhocError, match=message):
        seeds_in_file(str(file), COLUMNS)


@QUICK
@given(st.lists(st.text("aB3 .,'’-&*{}<s>/é", max_size=8), min_size=3, max_size=3), st.booleans())
def test_a_patterns_text_reads_back_as_the_pattern(texts, turned):
    pattern = Pattern(*(tuple(plain_tokens(TOKEN.findall(text))) for text in texts), turned)
    assert read_pattern(pattern.text(COLUMNS), COLUMNS) == pattern


@QUICK
@given(
    st.lists(st.tuples(st.sampled_from("PQR"), st.text("ab", min_size=3, max_size=3)), max_size=6)
)
def test_merging_gives_what_each_set_of_two_pairs_or_more_shares(rows):
    expected = {
        tuple(column[0] if len(set(column)) == 1 else ANY for column in zip(*middles, strict=True))
        for size in range(2, len(rows) + 1)
        for names, middles in (zip(*some, strict=True) for some in combinations(rows, size))
        if len(set(names)) > 1
    }
    merged = Contexts(occurrence(name, "X", middle) for name, middle in rows).merged()
    assert sorted(each.middle for each in merged) == sorted(expected)


def test_an_occurrence_has_at_most_four_tokens_between_and_two_on_each_side():
    text = "They say that Lima is a city in Peru to this day.\nLima is a big city in Peru."
    job = FindPairs(PLACES, {("lima", "peru"): ("LIMA", "peru")}, gap=4)
    found = [each.context.text(COLUMNS) for each in job(Page("u", "", text))]
    assert found == ["say that {city} is a city in {country} to this"]


@pytest.mark.parametrize(
    ("pattern", "form", "sentence", "expected"),
    [
        (
            "{a}, {b}",
            Form.NAME,
            "In Rio de Janeiro, Brazil, it rained.",
            ("Rio de Janeiro", "Brazil"),
        ),
        (
            "{a} CEO {b}",
            Form.NAME,
            "Arvel Labs CEO Ida Brandt spoke.",
            ("Arvel Labs", "Ida Brandt"),
        ),
        ("{b}-based {a}", Form.NAME, "The Oslo-based Arvel, Inc. grew.", ("Arvel, Inc.", "Oslo")),
        ("the {a} {b}", Form.CODE, "She drove the Arvel Sprite 2 home.", ("Arvel", "Sprite 2")),
        ("{a} * founded in {b}", Form.YEAR, "Arvel was founded in 1998.", ("Arvel", "1998")),
        ("{a} has {b} people", Form.NUMBER, "Osk has 1.2 million people.", ("Osk", "1.2 million")),
        ("{a} plays the {b}", Form.WORD, "Ida Brandt plays the oboe well.", ("Ida Brandt", "oboe")),
        ("<s> {a} met {b} . </s>", Form.NAME, "Later on Ida met Osk.", None),
    ],
)
def test_a_pattern_finds_whole_arguments(pattern, form, sentence, expected):
    types = ColumnType.TEXT, ColumnType.TEXT
    job = FindMatches(types, (Form.NAME, form), [read_pattern(pattern, ("a", "b"))])
    found = [each.spellings for each in job(Page("u", "", sentence))]
    assert found == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("measure", "rises_with", "falls_with"),
    [
        (pmi1, {"apb"}, {"a*b"}),
        (pmi2, {"apb"}, {"a*b", "*p*"}),
        (pmi3, {"apb", "*p*"}, {"ap*", "*pb"}),
    ],
)
def test_each_measure_heeds_the_counts_that_the_paper_gives_it(measure, rises_with, falls_with):
    def score(more_of=None):
        def count(*event):
            return 20 if "".join(part or "*" for part in event) == more_of else 10

        return measure(count, *"apb")

    events = ("apb", "a*b", "*p*", "ap*", "*pb")
    assert {each for each in events if score(each) > score()} == rises_with
    assert {each for each in events if score(each) < score()} == falls_with


def test_a_wrong_seed_does_not_change_a_columns_sort():
    countries = ["Peru", "Kenya", "the U.S.", "South Korea", "Texas"]
    assert sorts_for(ColumnType.PLACE, countries) == (Sort.COUNTRY,)
    assert sorts_for(ColumnType.PLACE, ["Lima", "Oslo", "Lyon", "Peru"]) == (Sort.PLAIN,)


def test_the_text_shows_the_shape_and_which_patterns_mislead():
    seeds = [(f"town{n}", f"land{n}") for n in range(4)]
    known = [occurrence(*seed, m, url=f"{seed}") for seed in seeds for m in ([","], ["versus"])]
    known += [occurrence(*seed, [","], url=f"{seed}2") for seed in seeds]
    others = [occurrence(f"village{n}", "land1", [","]) for n in range(6)]
    others += [occurrence("town1", f"other{n}", ["versus"]) for n in range(9)]
    others += [occurrence(f"other{n}", "land1", ["versus"]) for n in range(9)]
    patterns, shape = choose_patterns(known, others, seeds, alike=False)
    assert [each.text(COLUMNS) for each in patterns] == ["{city} , {country}"]
    assert shape == Shape(anchor=1, single=(True, False))
