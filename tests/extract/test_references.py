"""In each text, [[brackets]] mark what the extractor answered."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc.extract.naming.runs import Prose
from adhoc.extract.naming.spelling import trimmed
from adhoc.extract.references import References
from adhoc.model.page import Page
from adhoc.model.relation import Column, ColumnType, Relation, Role
from adhoc.pages.passages import split

RELEASE = "Norvik Marine Inc. (NYSE: NVK) today announced a new line of engines for ferries.\n"
FIRM = "Norvik Marine is a Danish company that builds engines for ferries and tugs.\n"
LIFE = "Ida Voss (born 1961) is a Danish engineer and writer. She grew up by the sea.\n"


def resolve(kind, title, text):
    mark = re.search(r"\[\[(.*?)\]\]", text)
    page = Page("", title, text.replace("[[", "").replace("]]", ""))
    passage = [each for each in split(page) if each.start <= mark.start()][-1]
    relation = Relation("r", (Column("name", kind, Role.KEY, "Who?"),))
    spans = References(Prose(page)).resolved(relation, passage, {"name": mark[1]})
    return spans and spans["name"]


# fmt: off
COMPANIES = [
    ("", 'Norvik Inc. (the "Company") builds ships.\nIn May [[the Company]] grew.', "Norvik Inc."),
    ("", "Norvik, Inc. (NYSE: N) (“Norvik” or “we”) builds ships. [[We]] grew.", "Norvik, Inc."),
    ("NORVIK CORP Form 10-K", "Norvik Corp. builds ships. [[We]] grew.", "Norvik Corp."),
    ("Norvik adds engines", RELEASE + "[[We]] employ 40 people.", "Norvik Marine Inc."),
    ("Norvik adds engines", RELEASE + "[[The company]] employs 40.", "Norvik Marine Inc."),
    ("Norvik adds engines", RELEASE + '"[[We]] employ 40," said Ida Voss, CEO of Norvik.',
     "Norvik Marine Inc."),
    ("Norvik adds engines", RELEASE + '"[[We]] employ 40," said Ida Voss, CEO of Tessaly.', None),
    ("Norvik adds engines", RELEASE + "“[[We]] employ 40,” said Ida Voss.", None),
    ("Norvik adds engines", RELEASE + "Tessaly makes pumps. [[The company]] employs 40.", None),
    ("Norvik adds engines", RELEASE + "Tessaly Ltd. makes pumps. [[It]] grew.", "Tessaly Ltd."),
    ("Norvik adds engines", RELEASE + "Oxbow makes pumps.\nAbout Oxbow\n[[We]] grew.", "Oxbow"),
    ("Norvik Marine", FIRM + "[[It]] was founded in 1950.", "Norvik Marine"),
    ("Norvik Marine", FIRM + "The war ended. In 1990, [[the firm]] moved.", "Norvik Marine"),
    ("Norvik Marine", FIRM + "The yard opened in May. [[It]] employs 40.", None),
    ("Norvik Marine", FIRM + "Norvik Marine opened a yard. [[It]] employs 40.", None),
    ("Norvik Marine", FIRM + "In 1990, it acquired Tessaly. [[The company]] employs 40.", None),
    ("Norvik Marine", FIRM + "[[We]] employ 40.", None),
    ("Norvik Marine", FIRM + "It bought Tessaly.\nHistory\n[[The firm]] grew.", "Norvik Marine"),
    ("Norvik Marine", FIRM + "Tessaly\n[[The firm]] grew.", None),
    ("Norvik Marine", FIRM + "The company was founded in 1950 as [[Tarn Ltd.]]", "Norvik Marine"),
    ("Norvik Marine", FIRM + "In 1950, it began as [[Tarn]] in Odense.", "Norvik Marine"),
    ("", "Oxbow was first formed as the [[Tarn Company]] by Ida Voss.", "Oxbow"),
    ("", "The company was founded in 1950 as [[Tarn]].", "Tarn"),
    ("", "Oxbow was formed in 1950 as [[Tarn]] merged with Tessaly.", "Tarn"),
    ("", "Oxbow was formed in 1950 as a unit of [[Tarn]].", "Tarn"),
    ("", "Voss started Oxbow in 1950 as [[Tarn]].", "Tarn"),
    ("", "Norvik Corp said [[it]] bought Tessaly.", "Norvik Corp"),
    ("", "Norvik Corp met Tessaly Inc on Monday. [[The company]] employs 40.", None),
    ("Markets", "Shares fell. [[The company]] employs 40.", None),
    ("", "Norvik Corp was sold to [[a rival]].", None),
    ("", "Norvik Corp said that [[they]] had left.", None),
    ("", "Gull Street Capital is a fund. [[Gull Street]] bought it.", "Gull Street Capital"),
    ("", "Norvik Technologies builds ships. [[Norvik]] grew.", "Norvik Technologies"),
    ("", "Tarn Valley Mills (TVM) makes flour. [[TVM]] grew.", "Tarn Valley Mills"),
    ("", "She joined the Bank of Tarn Valley (BTV) early. [[BTV]] grew.", "Bank of Tarn Valley"),
    ("", "Norvik has bought Tarn Valley Mills, a big miller. [[TVM]] grew.", "Tarn Valley Mills"),
    ("", "It has yards in Tarn Valley (UK). [[UK]] grew.", "UK"),
    ("", "Norvik Energy AG builds turbines. [[Norvik]] grew.", "Norvik"),
    ("", "Norvik Systems is a unit of [[Norvik]].", "Norvik"),
    ("", "Norvik Systems sells more than Norvik Networks.\n[[Norvik]] grew.", "Norvik"),
    ("Norvik Announces Deal", "Norvik Announces Deal\n[[Norvik]] grew.", "Norvik"),
    ("Norvik", "Norvik Systems, Inc. is a maker of routers. [[Norvik]] grew.", "Norvik"),
    ("Norvik Marine", FIRM + "Norvik opened a yard. [[Norvik]] grew.", "Norvik Marine"),
    ("Norvik Marine", FIRM + "Norvik AG sold its yard. Norvik was sad. [[Norvik]] grew.", "Norvik"),
    ("Norvik Marine", FIRM + "It is a unit of the Norvik Trust. Norvik was glad. [[Norvik]] grew.",
     "Norvik"),
    ("Norvik Gull", "The Norvik Gull is a van made by the manufacturer Norvik. [[Norvik]] grew.",
     "Norvik"),
    ("Tarn Valley Mills", "Tarn Valley Mills, Inc. (DBA Tavam) is a big miller. [[Tavam]] grew.",
     "Tarn Valley Mills"),
    ("Ida Voss", "Ida Voss (born 1961) is a Danish film producer.\n[[The company]] grew.", None),
    ("Norvik", "Norvik is a real estate investment trust in Odense.\nHistory\n"
     "In 1950, the company was founded as Tessaly's [[Tarn Group]] by Ida Voss.", "Norvik"),
    ("Norvik", "Norvik Inc. builds engines for the ferries of many lands.\nHistory\n"
     "The company was founded in 1950 as [[Tessaly's Tarn Group]] by Ida Voss.", "Norvik"),
    ("Norvik Marine", FIRM + "It bought Oxbow Ltd. last year. "
     "The company began as [[Tarn]] in 1950.", "Norvik Marine"),
    ("", "Tarn University Press prints books. [[Tarn University]] grew.", "Tarn University"),
    ("", "[[NORVIK MARINE]] BUYS YARD\nToday Norvik Marine bought a yard.", "Norvik Marine"),
    ("", "[[Norvik's]] purchase of the yard closed.", "Norvik"),
    ("", "[[Dunphy's]] has bought a yard.", "Dunphy's"),
    ("", "It bought [[“Norvik®”,]] today.", "Norvik"),
    ("", "It bought [[US Tarn]] today.", "US Tarn"),
]
PEOPLE = [
    ("", "Norvik CEO Ida Voss spoke first. Later [[Voss]] left.", "Ida Voss"),
    ("", "President Otto van Dam spoke first. [[Mr. van Dam]] left.", "Otto van Dam"),
    ("", "Yesterday Otto K. Voss spoke first. [[Mr. Voss]] left.", "Otto K. Voss"),
    ("", "[[Prime Minister Ida Voss]] spoke.", "Ida Voss"),
    ("", "[[King Otto]] spoke.", "King Otto"),
    ("", "Ida Voss spoke first. Then [[Ida]] left.", "Ida Voss"),
    ("", "Otto Voss spoke with Ida Voss. [[Voss]] left.", "Voss"),
    ("", "Otto Voss spoke with Otto Voss Jr. at noon. [[Voss]] left.", "Voss"),
    ("", "Otto Voss spoke first. [[Mrs. Voss]] left.", "Voss"),
    ("", "Otto Lind spoke first. Ida Voss brought her son [[Otto]].", "Otto"),
    ("", "The Voss Foundation gave money. [[Voss]] left.", "Voss"),
    ("", "[[IDA VOSS]] RESIGNS\nOn Monday Ida Voss said goodbye.", "Ida Voss"),
    ("Ida Voss", LIFE + "The war ended. In 1980, [[she]] studied in Tarn.", "Ida Voss"),
    ("Ida Voss", LIFE + "Her father was Otto Voss.\nYears passed. [[Voss]] left.", "Ida Voss"),
    ("Ida Voss", LIFE + "Her mother was a nurse. [[She]] studied in Tarn.", None),
    ("Ida Voss", LIFE + "She married Otto Lind. [[He]] studied in Tarn.", None),
    ("", "Ida Voss joined Norvik in May. She likes it. [[She]] studied in Tarn.", "Ida Voss"),
    ("", '"It is done," said Ida Voss. [[She]] studied in Tarn.', "Ida Voss"),
    ("", "Ida Voss said that Dr. Eva Lind had left. [[She]] studied in Tarn.", None),
    ("", "Mr. Otto Voss said little. [[She]] studied in Tarn.", None),
    ("", "Ida Voss said that a woman had called. [[She]] studied in Tarn.", None),
    ("", "[[He]] studied in Tarn.", None),
    ("", "Ida Voss met [[the president]].", None),
]
# fmt: on


@pytest.mark.parametrize(("title", "text", "name"), COMPANIES)
def test_companies(title, text, name):
    assert resolve(ColumnType.COMPANY, title, text) == name


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Hale and [[Rook plc]] said it has bought a bakery.", "Hale and Rook plc"),
        ("NEWS\n    LEEDS, May 7 - Hale and [[Rook plc]] has bought a mill.", "Hale and Rook plc"),
        ("Hale and [[Rook plc]] said they have bought a bakery.", "Rook plc"),
        ("It sued Hale and [[Rook plc]] has paid since then.", "Rook plc"),
    ],
)
def test_a_name_with_and_is_whole_if_its_verb_is_singular(text, name):
    assert resolve(ColumnType.COMPANY, "News", text) == name


@pytest.mark.parametrize(("title", "text", "name"), PEOPLE)
def test_people(title, text, name):
    assert resolve(ColumnType.PERSON, title, text) == name


@pytest.mark.parametrize(
    ("span", "name"),
    [
        ("Norvik (NYSE: NVK)", "Norvik"),
        ("(Norvik Inc.),", "Norvik Inc."),
        ("Norvik (UK) Ltd", "Norvik (UK) Ltd"),
        ("Norvik (formerly", "Norvik"),
        ("TideMaster(TM).", "TideMaster"),
        ('Otto "Bud"', 'Otto "Bud"'),
        ("Norvik Motors'", "Norvik Motors"),
    ],
)
def test_trimming(span, name):
    assert trimmed(span) == name


WORDS = st.sampled_from(
    [
        *("Ida", "Voss", "VOSS", "Norvik", "Inc.", "Mr.", "CEO", "Jr.", "van", "The", "the", "&"),
        *("Company", "we", "It", "She", "his", "said", "is a", "About", "of", "(", ")", '"', "'s"),
        *(".", ",", "\n", "\f", "İ", "ß", "東京", "\xa0", '("Company")', "(NYSE: N)", "American"),
    ]
)
TEXTS = st.lists(WORDS, max_size=25).map(" ".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(ColumnType), TEXTS, TEXTS, st.lists(WORDS, min_size=1, max_size=3), TEXTS)
def test_a_name_is_always_a_span_of_the_page(kind, title, ahead, words, after):
    span = " ".join(" ".join(words).replace("\n", "").replace("\f", "").split(" ")).strip()
    text = f"Start {ahead} [[{span}]] {after}"
    name = resolve(kind, title, text)
    assert name is None or name in title or name in text.replace("[[", "").replace("]]", "")
