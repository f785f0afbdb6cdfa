"""The names that a finding's words stand for on its page. Each is a span of that page."""

import re
from collections.abc import Mapping
from functools import cache

from adhoc.extract.naming.companies import FIRM, IT, WE
from adhoc.extract.naming.page_company import PageCompany
from adhoc.extract.naming.people import FEMALE, MALE
from adhoc.extract.naming.runs import Prose, words_of
from adhoc.extract.naming.spelling import trimmed
from adhoc.extract.naming.vocabulary import ORGANISATIONS, TITLES
from adhoc.model.page import Passage
from adhoc.model.relation import ColumnType, Relation

_PRONOUNS = MALE | FEMALE | WE | IT | {"they", "their", "them", "i", "my", "you", "who", "which"}
_NOUNS = FIRM | ORGANISATIONS | TITLES | {"here", "there"}
_DESCRIPTION = re.compile(
    r"(?i:the|this|that|an?|its|his|her|their|our) (?:[\w-]+ ){0,2}[a-z][a-z -]*"
)
_POSSESSIVE = re.compile(r"['’][sS]$")
# What follows a name that ends in 's by itself, as a possessive needs a noun.
_NO_NOUN = re.compile(
    r"['’]s(?:['’]|[,.;:)\n]|$| \(| (?:Inc|Corp|Co|Companies|Corporation|Ltd|plc|is|was|has"
    r"|had|will|said|says|and|in|on|to|for|with|as|at|from|bought|sold|employs|acquired"
    r"|announced|opened|agreed|plans|buys|acquires|opens|operates"
    r"|[a-z]+ed (?:an?|the|its|in|to|[A-Z]\w*))\b)"
)
_BORN_AS = re.compile(
    r"(?:In [^,]{4,20}, )?(?P<subject>[Tt]he company|[Ii]t|[A-Z][\w&.-]*(?: [A-Z&][\w&.-]*)*)"
    r" (?:was (?:\w+ly |first )?(?:founded|formed|established|incorporated)"
    r"|(?:began|started)(?: out| operations)?(?= in | as ))"
    r"[^;:]{0,70}?(?<! well)(?<! such) as (?:the )?"
    r"(?P<owner>(?:[A-Z]\w+ ){0,2}[A-Z]\w+['’]s? )?"
)
_AFTER_A_NAME = re.compile(r"[,.;)]|$| (?:\(|(?:in|by|on|at|and|as)\b)")


class References:
    def __init__(self, prose: Prose, subject: str = "") -> None:
        self._prose = prose
        page = PageCompany(prose, subject)
        self._people, self.entry, self._companies = page.people, page.entry, page.companies
        self._spelling = cache(self._find_spelling)

    def resolved(
        self, relation: Relation, passage: Passage, spans: Mapping[str, str]
    ) -> dict[str, str] | None:
        """None when we cannot be sure who a key is: a wrong row costs more than a missed one."""
        resolved = {}
        # Where there are two companies, one may be the other's first name.
        has_one_company = sum(c.type is ColumnType.COMPANY for c in relation.columns) == 1
        for column in relation.columns:
            span = spans.get(column.name)
            # In "Arvel Sprite" the maker's name is whole, whatever else the page writes after it.
            leads = (f"{span} {other}" in passage.sentence for other in spans.values())
            if span and column.type.is_entity and not (relation.learned and any(leads)):
                renamed = has_one_company and self._present_name(column.type, span, passage)
                span = renamed or self._name(column.type, trimmed(span), passage)
            elif span and column.type is ColumnType.TEXT:
                span = trimmed(span)
            if span:
                resolved[column.name] = span
            elif column in relation.keys:
                return None
        return resolved

    def _present_name(self, kind: ColumnType, span: str, passage: Passage) -> str | None:
        """Who is meant by the Tarn of "The company was founded in 1950 as Tarn"."""
        sentence = passage.sentence
        born = _BORN_AS.match(sentence) if kind is ColumnType.COMPANY else None
        if born is None:
            return None
        starts = (born.end(), born.end() - len(born["owner"] or ""))
        if not any(
            sentence.startswith(span, start) and _AFTER_A_NAME.match(sentence, start + len(span))
            for start in starts
        ):
            return None
        is_own = born["subject"].lower() == "the company" and self.entry.opens_with(passage.start)
        return self._name(kind, born["subject"], passage) or (self.entry.title if is_own else None)

    def _name(self, kind: ColumnType, span: str, passage: Passage) -> str | None:
        bare = _POSSESSIVE.sub("", span)
        if not any(map(str.isalnum, bare)):
            return None
        if refers(bare, passage):
            # The extractor does not say which of a sentence's "it"s it means, so all must agree.
            names = {self._behind(kind, bare, place) for place in self._places(bare, passage)}
            return names.pop() if len(names) == 1 else None
        name = self._spelling(bare if kind is ColumnType.PERSON else span)
        if kind is ColumnType.PERSON:
            return self._people.full_name(name, passage)
        return self._companies.full_name(name) if kind is ColumnType.COMPANY else name

    def _behind(self, kind: ColumnType, span: str, position: int) -> str | None:
        *_, last = span.split()
        word = last.casefold()
        if kind is ColumnType.PERSON and word in MALE | FEMALE:
            return self._people.behind(word, position)
        if kind is ColumnType.COMPANY and re.fullmatch(r"(?i:the |this |our )?\w+", span):
            word = "our" if span.casefold().startswith("our ") and word in FIRM else word
            return self._companies.behind(word, position, capitalised=last[0].isupper())
        return None

    def _places(self, span: str, passage: Passage) -> list[int]:
        pattern = re.compile(rf"\b{re.escape(span)}\b")
        if places := [passage.start + each.start() for each in pattern.finditer(passage.sentence)]:
            return places
        reach = max(0, passage.start - len(passage.before) - 200)
        start = self._prose.text.rfind(passage.before, reach, passage.start)
        return [start + each.start() for each in pattern.finditer(passage.before) if start >= 0]

    def _find_spelling(self, span: str) -> str:
        """Without an article or a possessive, and in the body's letters if it is in capitals."""
        name = span.removeprefix("the ").strip()
        bare = _POSSESSIVE.sub("", name).strip()
        words = words_of(bare)
        runs = (
            self._prose.with_word(words[-1]) if words and (bare != name or name.isupper()) else []
        )
        if not any(_NO_NOUN.match(self._prose.following(run)) for run in runs):
            name = bare
        if name.isupper() and runs:
            pattern = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
            for run in runs:
                found = pattern.search(self._prose.text, max(0, run.start - len(name)), run.end + 3)
                if found and not found[0].isupper():
                    return found[0]
        return name


def refers(span: str, passage: Passage) -> bool:
    """Whether a span points to something instead of naming it."""
    word = span.casefold()
    if span in ("US", "IT", "WHO") and not passage.sentence.isupper():
        return False
    noun = word.removeprefix("the ")
    is_common = noun in _NOUNS and (noun != word or noun in FIRM or span.islower())
    return word in _PRONOUNS or is_common or _DESCRIPTION.fullmatch(span) is not None
