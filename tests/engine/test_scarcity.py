from types import SimpleNamespace

from adhoc.engine.query.goals import OPEN_IN_A_JOIN, Goals
from adhoc.engine.query.steering import MOST_OPEN, Steering
from adhoc.model.demand import Demand, Name, NameQuery
from adhoc.sql.plan import Plan
from tests.store.helper import builtins


def test_a_join_looks_hardest_for_new_names_on_the_side_that_seldom_has_one():
    others = (NameQuery("company", "SELECT 'Vantor'"),)
    common, scarce = (
        Demand(builtins()[name], name_queries=others)
        for name in ("company_product", "company_employees_number")
    )
    goals, promoted = Goals(lambda relation: None, lambda kind, text: text), []
    for demand, found in ((common, 30), (scarce, 4)):
        goals.goal(demand, None).worth = OPEN_IN_A_JOIN
        for number in range(40):
            goal = goals.goal(demand, Name("company", f"Firm {number}"))
            goal.seen, goal.found = {"a page"}, number < found
    plan = Plan("", demands=(common, scarce))
    Steering(SimpleNamespace(goals=goals), plan, promoted.append, False)._favour_the_scarce()
    assert [goals.goal(each, None).worth for each in plan.demands] == [OPEN_IN_A_JOIN, MOST_OPEN]
    assert promoted == [goals.goal(scarce, None)]
