"""The whole name that ends or starts at a place in a text, where its extent is sure."""

import re

from adhoc.extract.naming.runs import WordRun, runs_in
from adhoc.extract.naming.vocabulary import ORGANISATIONS
from adhoc.names.keys import has_legal_form, word_set
from adhoc.names.short_names import GENERAL_WORDS, TRADES, words
from adhoc.names.titles import TITLE_WORDS

_REACH = 160
_TAKES_OF = word_set(
    """academy agency association bank center centre college company corporation council department
    federation foundation hospital institute museum mutual school society university"""
)
_HEADS = ORGANISATIONS | GENERAL_WORDS | TRADES
_OF = re.compile(r" (?:of|for) (?:the )?")
_AND = re.compile(r",? and ")
_NAME_STARTS = re.compile(r"(?:[Tt]he )?[\"“]?(?:The )?")
_NAME_ENDS = re.compile(
    r"[\"”]|[.;)\n]|,(?! [A-Z])|$| \(| [-–—]| (?:after|and(?! (?:the )?[A-Z])|as|at|before|but|by"
    r"|effective|following|from|has|in|is|on|since|through|to|today|until|upon|was|when"
    r"|which|with)\b"
)
_DESCRIBED = re.compile(r".*[-–](?:based|listed|owned|backed) ")
_ODD_WORD = re.compile(r"\b[a-z]+[A-Z]\w* $")
"""A word such as "reTarn", with which the name may have started."""
_TRAILING_BRACKETS = re.compile(r"(?:,? ?\([^()\n]{1,120}\)){1,4}$")


def name_before(text: str, end: int) -> WordRun | None:
    """Brackets after the name, such as its stock symbol's, are skipped."""
    start = max(text.rfind("\n", max(0, end - 2 * _REACH), end) + 1, end - 2 * _REACH, 0)
    if text[end - 1 : end] == ")" and (brackets := _TRAILING_BRACKETS.search(text, start, end)):
        end = brackets.start()
    end = start + len(text[start:end].rstrip('®™"”, '))
    start = max(start, end - _REACH)
    runs = list(runs_in(text[start:end], start))
    if not runs or end - runs[-1].end > (text[end - 1] == "."):
        return None
    first = last = runs.pop()
    while runs and _continues(text, runs[-1], first):
        first = runs.pop()
    if _ODD_WORD.search(text, max(0, first.start - 30), first.start):
        return None
    name = WordRun(text[first.start : last.end], first.start)
    if seat := _DESCRIBED.match(name.text):
        name = WordRun(name.text[seat.end() :], name.start + seat.end())
    return name if _is_name(name) else None


def name_after(text: str, start: int) -> WordRun | None:
    """None where the name is one of a list, or describes the word after it."""
    start = found.end() if (found := _NAME_STARTS.match(text, start)) else start
    runs = list(runs_in(text[start : start + _REACH], start))
    if not runs or runs[0].start != start:
        return None
    last = runs.pop(0)
    while runs and (_continues(text, last, runs[0]) or _is_one_with(text, last, runs[0])):
        last = runs.pop(0)
    name = WordRun(text[start : last.end], start)
    ends_sentence = last.text.endswith(".") and not text[last.end + 1 : last.end + 2].islower()
    return name if _is_name(name) and (ends_sentence or _NAME_ENDS.match(text, last.end)) else None


def is_organisation(name: str) -> bool:
    """Whether its words alone say so."""
    head = words(_OF.split(name)[0])[-1:]
    is_telling = has_legal_form(name) or not _HEADS.isdisjoint(head)
    return is_telling and len(name.split()) > 1


def _is_name(name: WordRun) -> bool:
    has_title = not TITLE_WORDS.isdisjoint(set(name.words) - {"general", "gen"})
    is_noun = len(name.words) == 1 and name.words[0] in ORGANISATIONS
    return not is_noun and (not has_title or has_legal_form(name.text))


def _continues(text: str, left: WordRun, right: WordRun) -> bool:
    """As "Bank of Tarn" and "Tarn and Company" do."""
    if _OF.fullmatch(text, left.end, right.start):
        return left.words[-1] in _TAKES_OF
    is_tail = right.words[0] in ("company", "co", "sons", "associates", "partners")
    return is_tail and _AND.fullmatch(text, left.end, right.start) is not None


def _is_one_with(text: str, left: WordRun, right: WordRun) -> bool:
    """As "Tarn Tool and Supply Company" is. "Tarn Inc. and Bolt Inc." are two."""
    is_joined = text[left.end : right.start] == " and "
    return is_joined and right.words[-1] == "company" and not has_legal_form(left.text)
