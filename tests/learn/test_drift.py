"""Invented corpora on which patterns alone would go wrong."""

import itertools

import adhoc
from tests.learn.conftest import pairs, write_corpus

NAMES = [
    "".join(parts)
    for parts in itertools.product(
        *[s.split() for s in ("Bar Kel Mon Tor Vel Zan", "a i o", "den lix mor tan")]
    )
]


def learned(tmp_path, texts, columns, seeds):
    values = ", ".join(f"('{a}', '{b}')" for a, b in seeds)
    with adhoc.connect(":memory:", corpus=write_corpus(tmp_path / "c", texts), within="5m") as s:
        s.sql(f"LEARN RELATION r ({columns}) FROM (VALUES {values}) ITERATIONS 2")
        found = pairs(s, relation="r")
        s.sql("FROM r")
        assert pairs(s, relation="r") >= found
        return found, pairs(s, relation="r")


def test_a_comma_gives_towns_with_countries_and_nothing_else(tmp_path):
    towns = list(zip(NAMES[:12], itertools.cycle(["Peru", "Kenya", "Norway", "Japan"])))
    towns.append(("Thomas Brandt", "Peru"))  # which is named after a person
    texts = [f"She was born in {town}, {country}." for town, country in towns] * 2
    texts = [f"{text} This is note {n}." for n, text in enumerate(texts)]
    texts += [
        "He was born in Zanotan, Texas.",
        "The tour went to Brazil, Peru and beyond.",
        "They met at Kelamor Airport, Kenya.",
        f"A misprint put it in {towns[0][0]}, Japan.",
    ]
    found, _ = learned(tmp_path, texts, "town place, country place", towns[:5])
    assert found == set(towns)


def test_two_names_that_touch_need_an_anchor_and_a_fitting_sentence(tmp_path):
    cars = list(zip(NAMES[:36], itertools.cycle(["Arvel", "Osk", "Brill"])))
    roads = ("sedan has a petrol engine", "coupe has a diesel engine", "sedan has a turbo engine")
    texts = [
        f"The {maker} {model} {road}.\nIt was built by {maker}."
        for model, maker in cars
        for road in roads
    ]
    texts += [f"Yesterday Ida {name} sang with Tom {name} for Arvel." for name in NAMES[36:]]
    texts += ["Yesterday Arvel Zanotanner sang with Tom for pupils."]
    found, later = learned(tmp_path, texts, "model text, maker company", cars[:10])
    assert found == later == set(cars)


def test_a_vague_pattern_needs_no_anchor_where_it_means_one_thing(tmp_path):
    towns = list(zip(NAMES[:20], NAMES[20:40], strict=True))
    texts = [f"{town} is in {land}." for town, land in towns]
    assert learned(tmp_path, texts, "town place, land place", towns[:5])[0] == set(towns)


def test_a_column_of_numbers(tmp_path):
    staff = [(name, 4200 + n) for n, name in enumerate(NAMES[:8])]
    texts = [f"{name} employs {count:,} people." for name, count in staff]
    assert learned(tmp_path, texts, "firm company, staff integer", staff[:3])[0] == set(staff)
