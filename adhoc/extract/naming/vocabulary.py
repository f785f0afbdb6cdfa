"""The English words that mark where a name starts and ends, and what it names."""

import re

from adhoc.names.keys import word_set
from adhoc.names.legal_forms import LEGAL_FORMS
from adhoc.names.short_names import DESCRIPTORS
from adhoc.names.titles import TITLE_WORDS
from adhoc.values.narrative import WEEKDAYS


def folded(word: str) -> str:
    """The form in which these lists hold a word."""
    return word.replace(".", "").strip(",").casefold()


ORGANISATIONS = (
    LEGAL_FORMS
    | DESCRIPTORS
    | word_set(
        """academy agency airlines airways associates association bank board capital center centre
        church club college commission committee council court department energy financial
        foundation fund health healthcare hospital institute insurance labs league management media
        ministry motors museum news party press records school services society studios times
        union university ventures"""
    )
)
THINGS = ORGANISATIONS | word_set(
    """act airport america army avenue award awards bay beach bridge building city county cup day
    district east festival games hall house island islands kingdom lake los medal mount national
    navy new north park prize republic river road san show south square stadium state states
    station street theater theatre united valley war west world"""
)
"""A name that holds one of these is seldom a person's."""

OWNS = re.compile(
    r"parent|subsidiar|division|unit\b|\barm\b|\bown(?:s|ed|er)|sp[iu]n|stake|part of|venture"
)
"""Says that one company is, or was, part of another."""
OWNER_FOLLOWS = re.compile(
    r"\b(?:subsidiary|division|unit|arm|part|business|venture|merger|spin-?off|spun (?:off|out)"
    r"|separated|split|owned|controlled|parent)\b[^.;]{0,40}?\b(?:of|from|by|between|and) "
    r"(?:the )?$|\bparent(?: company)?,? $"
)
"""Matches the text ahead of the name of an owner or a forerunner."""

ROYAL_TITLES = word_set("king queen prince princess pope emperor empress sultan saint st")
MALE_TITLES = word_set("mr sir lord")
FEMALE_TITLES = word_set("mrs ms miss dame lady")
TITLES = MALE_TITLES | FEMALE_TITLES | TITLE_WORDS
PARTICLES = word_set("al bin da de del della den der di dos du el ibn la le van von")
KIN = word_set(
    """aunt brother cousin daughter daughters father grandfather grandmother grandson husband mother
    nephew niece sister son sons stepfather uncle widow wife"""
)
OPENERS = word_set(
    """a about according after also although among an and as at because before both but by despite
    during earlier following for from he her here his however if in it its last later like meanwhile
    next now of on once our previously recently said says she since so that the their then there
    these they this those though through to today under unlike until we when where while with
    yesterday yet january february march july september october november december currently formerly
    initially originally subsequently is are can could does should how what why"""
).union(WEEKDAYS)
"""Words that have a capital without being part of the name after them."""
NATIONALITIES = word_set(
    """american australian brazilian british briton canadian chinese dutch english french frenchman
    german indian irish israeli italian japanese russian scottish spanish spaniard swedish swiss"""
)
