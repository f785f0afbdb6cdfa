"""The whole name that ends or starts at a place in a text, where its extent is sure."""

import re

from adhoc.extract.naming.runs import Prose, WordRun, runs_in
from adhoc.extract.naming.vocabulary import ORGANISATIONS
from adhoc.names.keys import has_legal_form, word_set
from adhoc.names.short_names import GENERAL_WORDS, TRADES, is_generic, words
from adhoc.names.titles import TITLE_WORDS

_REACH = 160
_TAKES_OF = word_set(
    """academy agency association bank center centre college company corporation council department
    federation foundation hospital institute museum mutual school society university"""
)
_HEADS = ORGANISATIONS | GENERAL_WORDS | TRADES
_OF = re.compile(r" (?:of|for) (?:the )?")
_AND = re.compile(r",? and ")
_NAME_STARTS = re.compile(r"(?:[Tt]he )?[\"“'‘]?(?:The )?")
_NAME_ENDS = re.compile(
    r"[\"”]|[.;)\n]|,(?! [A-Z])|$| \(| [-–—]"
    r"| (?:after|amid|and(?! (?:the )?[A-Z])|around|as|at|before|but|by|during|earlier|effective"
    r"|following|from|has|in|is|last|later|next|on|once|over|shortly|since|this|through|to|today"
    r"|under|until|upon|was|when|which|while|with)\b"
)
_TO_COMMA = re.compile(r"[^,\n]{1,100}(?:, (?:Inc\.|LLC|Ltd\.))?")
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


def name_after(text: str, start: int, any_word_ends: bool = False) -> WordRun | None:
    """None where the name is one of a list, or describes the word after it."""
    start = found.end() if (found := _NAME_STARTS.match(text, start)) else start
    runs = list(runs_in(text[start : start + _REACH], start))
    if not runs or runs[0].start != start:
        return None
    last = runs.pop(0)
    while runs and (_continues(text, last, runs[0]) or _is_one_with(text, last, runs[0])):
        last = runs.pop(0)
    name = WordRun(text[start : last.end], start)
    word_follows = text.startswith(" ", last.end) and text[last.end + 1 : last.end + 2].islower()
    is_quoted = text.endswith(("'", "‘"), 0, start) and text.startswith(("'", "’"), last.end)
    ends = is_quoted or (any_word_ends if word_follows else last.text.endswith("."))
    return name if _is_name(name) and (ends or _NAME_ENDS.match(text, last.end)) else None


def name_before_comma(text: str, start: int) -> WordRun | None:
    """The name from a place to a comma, after which another name may follow."""
    clause = _TO_COMMA.match(text, start)
    name = clause and name_after(text[: clause.end()], start)
    return name if name and text.startswith(", ", name.end) else None


def name_before_bracket(prose: Prose, bracket: int) -> str | None:
    """None where a headline's capitals hide where the name starts."""
    text = prose.text
    end = bracket - (text[bracket - 1 : bracket] == " ")
    name = name_before(text, end)
    line = text[max(0, end - 200) : end].rpartition("\n")[2]
    line += text[end : end + 200].partition("\n")[0]
    return name.text if name and prose.is_prose(line) else None


def is_fragment(name: str) -> bool:
    """Whether the rest of the name was lost, as it is from "Chemicals, Inc."."""
    return len(words(name)) == 1 and is_generic(name)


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
