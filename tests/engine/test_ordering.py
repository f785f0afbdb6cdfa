"""Which passages a query reads first, and for which relations."""

from adhoc.engine.evidence import Extraction
from adhoc.engine.query.goals import PROMISING, Goals
from adhoc.engine.query.parsing import ToParse, parse_for_ranking
from adhoc.engine.query.picking import pick_batch
from adhoc.engine.query.policies import Policy
from adhoc.engine.query.ranked_page import RankedPage
from adhoc.model.demand import Demand, Name
from adhoc.model.page import Page
from adhoc.rank.ranker import load_ranker
from adhoc.session.session import builtin_relations
from adhoc.sql.statements import parse

RELATIONS = builtin_relations()
DEAL = "Arvo acquired Belk Marine for $40 million in May."
FOUNDED = "Corl Pumps was founded in 1921 by two brothers."
BOTH = "Arvo acquired Dunn Tools, which was founded in 1954, for $9 million."
WEATHER = "It rained all day in the hills."
TOGETHER = ("acquisition", "company_founded")


def goal(relation, name=None, topics=()):
    relation = RELATIONS[relation] if isinstance(relation, str) else relation
    wanted = name and Name(relation.keys[0].name, name)
    made = Goals(lambda each: load_ranker(each, "none")).goal(
        Demand(relation, topics=topics), wanted
    )
    made.worth = 1.0
    return made


def ranked(sentences, goals, title="News", together=()):
    source = ToParse(Page(title, title, "\n".join(sentences)))
    topics = [each.topic_stems for each in goals]
    [parsed] = parse_for_ranking([source], Extraction("none", {}), {}, topics)
    page = RankedPage(title, parsed, Policy(), together)
    page.add_goals(goals)
    return page


def picked(pages, size, least_value=0.0):
    picks, _ = pick_batch(pages, size, least_value)
    return [(pick.page.split.sentence(pick.row), set(pick.relations)) for pick in picks]


def test_a_passage_is_valued_by_all_relations_that_one_reading_serves():
    page = ranked([WEATHER, DEAL, FOUNDED, BOTH], [*map(goal, TOGETHER)], together=TOGETHER)
    picks = picked([page], 3)
    assert picks[0][0] == BOTH and WEATHER not in dict(picks)
    assert all(relations == set(TOGETHER) for _, relations in picks)


def test_a_relation_that_costs_its_own_reading_is_read_only_where_it_is_worth_it():
    page = ranked([WEATHER, DEAL, FOUNDED], [*map(goal, TOGETHER)])
    assert dict(picked([page], 2)) == {DEAL: {"acquisition"}, FOUNDED: {"company_founded"}}
    page.mark_read(["acquisition"], [0, 1, 2])
    assert not page.is_read
    page.mark_read(["company_founded"], [0, 1, 2])
    assert page.is_read


def test_a_names_own_page_goes_before_the_same_words_on_a_page_that_only_names_it():
    wanted, text = goal("company_employees_number", "ARVO INC"), ["It is run from Odense."] * 8
    own, other = (ranked(text, [wanted], title) for title in ("Arvo (company)", "Arvo sued"))
    assert own.priorities().min() > other.priority


def test_a_page_under_another_name_of_the_entity_becomes_its_own():
    goals = Goals(lambda each: load_ranker(each, "none"))
    wanted = goals.goal(Demand(RELATIONS["company_founded"]), Name("company", "CRLP"))
    wanted.worth = 1.0
    page = ranked(["The company was founded in 1921."], [wanted], "Corl Pumps")
    assert page.values(wanted)[0] < PROMISING
    goals.add_other_names(wanted.name, ["Corl Pumps"], [])
    page.refit(wanted.name)
    assert page.values(wanted)[0] > PROMISING


def test_a_name_is_recognised_with_or_without_its_accents():
    for asked, written in [("Cafe Belk", "Café Belk"), ("Café Belk", "Cafe Belk")]:
        page = ranked([f"{written} was founded in 1921."], [goal("company_founded", asked)])
        assert page.values()[0] > PROMISING


def test_a_topic_holds_in_its_paragraph_and_not_elsewhere_on_the_page():
    text = ["Quiet start. " * 60, f"Arvo makes heat pumps. {DEAL}", DEAL]
    values = ranked(text, [goal("acquisition", topics=("heat pumps",))]).values()
    assert values[-2] > PROMISING > values[-1]


def test_poor_passages_wait_for_better_pages_unless_the_predictor_is_a_guess():
    own = parse("CREATE RELATION grant_won (company company KEY ASK 'Who won a grant?')").relation
    assert not picked([ranked([WEATHER], [goal("acquisition")])], 4, PROMISING)
    assert picked([ranked([WEATHER], [goal(own)])], 4, PROMISING) == [(WEATHER, {"grant_won"})]


def test_a_name_that_proves_to_be_a_companys_is_no_longer_looked_for_as_a_persons():
    goals = Goals(lambda each: load_ranker(each, "none"))
    company = goals.goal(Demand(RELATIONS["company_founded"]), Name("company", "Arvo"))
    person = goals.goal(Demand(RELATIONS["conviction"]), Name("person", "Arvo"))
    company.worth = person.worth = 1.0
    assert person.weight == company.weight == 1
    company.name.mentions = 5
    assert person.weight < 0.05 and company.weight == 1
    person.name.mentions = 5
    assert person.weight == company.weight == 1
