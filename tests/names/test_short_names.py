import pytest

from adhoc.names.products import without_maker
from adhoc.names.search_names import bare_name
from adhoc.names.short_names import is_short_for_person
from adhoc.names.titles import is_shared, posts, split_posts


@pytest.mark.parametrize(
    ("product", "expected"),
    [
        ("Gullwing Store", "Store"),
        ("Gull Store", "Gull Store"),
        ("GULLWING® Tools Drill", "Drill"),
        ("Gullwing", "Gullwing"),
    ],
)
def test_only_whole_words_of_the_maker_leave_a_products_name(product, expected):
    assert without_maker(product, "Gullwing Tools AG") == expected


@pytest.mark.parametrize(
    "name", ["PT Orla Tbk", "Orla Sp. z o.o.", "Orla (US)", "Orla Corp /DE/", "The Orla Co.,Ltd."]
)
def test_the_name_to_search_for(name):
    assert bare_name(name) == "Orla"


@pytest.mark.parametrize(
    ("short", "long", "expected"),
    [
        ("Tim Brandt", "Timothy W. Brandt", True),
        ("T. W. Brandt", "Timothy Walter Brandt", True),
        ("Daniel Brandt", "Daniela Brandt", False),
        ("Tim A. Brandt", "Tim W. Brandt", False),
        ("Tim Brandt", "Tim Brandt Jr.", False),
        ("Brandt", "Tim Brandt", False),
    ],
)
def test_short_forms_of_a_persons_name(short, long, expected):
    assert is_short_for_person(short, long) is expected


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Chairman, President and CEO", ["Chairman", "President", "CEO"]),
        ("co-founder & chief executive officer", ["co-founder", "chief executive officer"]),
        ("Chair of the Board, and CFO", ["Chair of the Board", "CFO"]),
        ("CEO, Europe and Africa", None),
        ("VP of Sales and Marketing", None),
        ("Chief Sales and Marketing Officer", None),
        ("President and CEO of Retail", None),
    ],
)
def test_a_compound_title_is_split(title, expected):
    assert split_posts(title) == (expected or [title])


def test_qualified_posts():
    assert posts("interim Group CEO and co-chair") == {"ceo", "chair"}
    assert "ceo" not in posts("deputy CEO")
    assert is_shared("Co-CEO") and not is_shared("COO")


def test_a_seat_on_the_board_is_a_post_of_its_own():
    assert "ceo" in posts("chief executive officer and member of the board")
