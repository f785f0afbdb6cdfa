"""A join reads what can complete its rows."""

import json
from collections import defaultdict

import pytest

from adhoc.engine.query.goals import Goals
from adhoc.engine.query.join_worths import JoinWorths
from adhoc.model.demand import Demand, Name, NameQuery
from adhoc.rank.ranker import load_ranker
from adhoc.session.session import builtin_relations

DEALS, PRODUCTS, STAFF = "acquisition", "company_product", "company_employees_number"
COLUMNS = {DEALS: "acquirer", PRODUCTS: "company", STAFF: "company"}


class Join:
    """The thesis's three sides, as the planner gives them."""

    def __init__(self):
        self.goals, self.spent = Goals(lambda each: load_ranker(each, "none")), set()
        self.offered = defaultdict(dict)
        self.worths = JoinWorths(self.offered, self.spent.__contains__)
        self.demands = {
            side: Demand(
                builtin_relations()[side],
                name_queries=tuple(
                    NameQuery(COLUMNS[side], other, origin=(other, COLUMNS[other]))
                    for other in COLUMNS
                    if other != side
                ),
            )
            for side in COLUMNS
        }
        for demand in self.demands.values():
            self.worths.add_open(demand, self.goals.goal(demand, None))

    def goal(self, side, name=None):
        return self.goals.goal(self.demands[side], name and Name(COLUMNS[side], name))

    def give(self, giver, name):
        takers = [side for side in COLUMNS if side != giver]
        for side in takers:
            for query in (q for q in self.demands[side].name_queries if q.origin[0] == giver):
                self.offered[query][name] = 1
        for side in takers:
            self.worths.add(self.demands[side], COLUMNS[side], name, self.goal(side, name))

    def weight(self, side, name=None):
        for goal, worth in self.worths.review().items():
            goal.worth = worth
        return self.goal(side, name).weight


@pytest.fixture
def join():
    """Twenty buyers were tried: most have a product, and one has a head count."""
    join = Join()
    for number in range(20):
        join.give(DEALS, name := f"Buyer{number}")
        for side, has_fact in [(PRODUCTS, number % 4), (STAFF, number == 0)]:
            join.goal(side, name).spend(1)
            if has_fact:
                join.goal(side, name).note_fact()
    return join


def test_new_names_are_looked_for_on_the_side_that_seldom_has_one(join):
    assert join.weight(STAFF) > 3 * max(join.weight(DEALS), join.weight(PRODUCTS))


def test_a_name_from_the_scarce_side_goes_before_one_from_a_common_side(join):
    join.give(STAFF, "Arvo")
    join.give(DEALS, "Belk")
    assert join.weight(PRODUCTS, "Arvo") > join.weight(STAFF) > join.weight(PRODUCTS, "Belk")


def test_the_side_that_gave_a_name_is_not_searched_for_it_before_the_side_that_lacks_it(join):
    join.give(STAFF, "Arvo")
    join.give(DEALS, "Arvo")
    assert join.goal(DEALS, "Arvo").found and join.goal(STAFF, "Arvo").found
    assert join.weight(PRODUCTS, "Arvo") > 4 * join.weight(DEALS, "Arvo")


def test_a_name_that_one_side_has_searched_for_in_vain_is_dropped_by_the_others(join):
    join.give(STAFF, "Arvo")
    before = join.weight(PRODUCTS, "Arvo")
    join.spent.add(join.goal(DEALS, "Arvo"))
    assert join.weight(PRODUCTS, "Arvo") < min(before / 10, join.weight(STAFF))


def test_more_rows_for_a_name_that_has_one_come_after_new_names(join):
    for side in COLUMNS:
        join.give(side, "Arvo")
    assert 0 < join.weight(DEALS, "Arvo") < join.weight(STAFF)


def test_a_join_completes_its_rows_without_reading_most_of_the_common_side(connect, tmp_path):
    deals = "{0} acquired Mill{1} in May. {0} acquired Yard{1} for cash. {0} bought Dock{1}."
    pages = [{"text": deals.format(f"Buyer{n}", n)} for n in range(2000)]
    pages += [{"text": f"Buyer{n} has {n}00 employees."} for n in range(200, 2000, 200)]
    (corpus := tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, pages)))
    result = connect("tests.engine.extractors:PacedDealsAndStaff", corpus=corpus).sql(
        "SELECT DISTINCT acquirer FROM acquisition"
        " JOIN company_employees_number ON company = acquirer LIMIT 9 WITHIN 2m"
    )
    assert len(result.fetchall()) == 9
    assert result.run.tally.passages_read < 6000 / 3


def test_before_any_name_is_tried_the_side_that_has_given_fewest_is_searched_hardest():
    join = Join()
    for number in range(30):
        join.give(DEALS, f"Buyer{number}")
        join.give(PRODUCTS, f"Maker{number}")
    join.give(STAFF, "Arvo")
    assert join.weight(STAFF) > 3 * max(join.weight(DEALS), join.weight(PRODUCTS))


def test_a_left_join_first_fills_the_name_that_stands_in_most_rows(connect, tmp_path):
    deals = [(n, f"Mill{n}") for n in range(60)] + [(30, f"Yard{n}") for n in range(20)]
    pages = [{"text": f"Buyer{n} acquired {target} in May."} for n, target in deals]
    pages += [{"text": f"Buyer{n} has {n + 1}00 employees."} for n in range(60)]
    (corpus := tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, pages)))
    session = connect("tests.engine.extractors:PacedDealsAndStaff", corpus=corpus)
    session.sql("FROM acquisition WITHIN 2m")
    session.sql(
        "FROM acquisition LEFT JOIN company_employees_number ON company = acquirer WITHIN 2m"
    )
    first = session.sql(
        "SELECT fields ->> 'company' FROM evidence WHERE relation = 'company_employees_number'"
        " ORDER BY found_after LIMIT 20"
    )
    assert ("Buyer30",) in first.fetchall()


def test_a_following_side_values_a_name_by_the_rows_that_it_stands_in():
    goals, query = Goals(lambda each: load_ranker(each, "none")), NameQuery("company", DEALS)
    staff = Demand(builtin_relations()[STAFF], open=False, name_queries=(query,))
    offered = {query: {"Arvo": 1, "Belk": 1}}
    worths = JoinWorths(offered, lambda goal: False)
    arvo, belk = (goals.goal(staff, Name("company", name)) for name in offered[query])
    for goal in (arvo, belk):
        worths.add(staff, "company", goal.name.text, goal)
    assert worths.review() == {arvo: 1, belk: 1}
    offered[query]["Belk"] = 25
    assert worths.review()[belk] > 4 * worths.review()[arvo]
