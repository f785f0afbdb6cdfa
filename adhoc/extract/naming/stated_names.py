"""The other names that a page's prose gives to companies."""

import re
from collections.abc import Iterator
from functools import cached_property

from adhoc.extract.naming.companies import Companies
from adhoc.extract.naming.entries import Entry
from adhoc.extract.naming.issuers import Issuer
from adhoc.extract.naming.people import People
from adhoc.extract.naming.runs import Prose, WordRun, core
from adhoc.extract.naming.shortening import (
    StatedName,
    can_be_short_name,
    first_alone,
    short_names_in,
    uses_of,
)
from adhoc.extract.naming.whole_names import is_organisation, name_after, name_before
from adhoc.model.name_link import LinkKind
from adhoc.names.search_names import bare_name
from adhoc.names.short_names import is_acronym, is_generic, remainder, words
from adhoc.values.places import is_country

SYMBOL = re.compile(
    r"\b(?:NYSE|N(?i:asdaq)|OTC|TSX|CSE|CBOE|NEO|LSE|ASX|AIM|AMEX|FWB|FSE|FRA|ETR|SIX|TYO|SEHK|HKEX"
    r"|KRX|NSE|BSE|SGX|JSE|BME|BIT|OSE|NZX|TASE|Euronext|X(?i:etra))[\w .-]{0,20}: ?\$?"
    r"([A-Z][A-Z\d]{0,9}(?:[.-][A-Z]{1,2})?)\b(?! [A-Z])"
)
_UNDER_SYMBOL = re.compile(
    r"(?:under the (?:ticker|symbol)|(?:ticker|trading|stock) symbol)(?:[,:]| is| to)? [\"“]?"
    r"(?:[A-Z]\w+: )?([A-Z]{1,5}(?:\.[A-Z])?)\b"
)
_LISTED = re.compile(r"\b(?:listed|traded|trades|quoted) (?:as|on|under) (?:the )?$")
_NOT_NOW = re.compile(
    r"\b(?:formerly|previous\w*|until|was|were|will|would|expect\w*|warrants?|notes|preferred|units"
    r"|delist\w*|subsidiar\w*|spun|spin)\b"
)
_OWN_STOCK = re.compile(r"(?i:(it)s?|(our)|(?:the )(company|firm|group))\b")
_BRACKET = re.compile(r"\(([^()\n]{2,120})\)")
_TERM = re.compile(r"[\"“]([A-Z][^\"“”]{1,40}?)[,.]?[\"”]|^([A-Z][A-Z&]{1,7})(?:$|;)")

_PHRASE = re.compile(
    r"""(?P<former>(?:formerly|previously|originally|earlier)[ ](?:known[ ]as|named|called)
        |f/k/a|fka|(?P<bare>formerly))[ :]
    |(?P<trading>(?:doing[ ]business|trading)[ ]as|d/b/a|d\.b\.a\.|dba|DBA)[ ]
    |(?P<later>now[ ](?:known[ ]as|named|called))[ ]
    |(?P<renamed>(?:renamed|rebranded)(?P<itself>(?:[ ]itself)?(?:[ ](?:as|to))?)
        |changed[ ]its[ ](?:corporate[ ]|legal[ ])?name[ ]to|name[ ]was[ ]changed[ ]to)[ ]
    |(?P<changed>(?:(?:its|our)[ ](?:corporate[ ]|legal[ ])?name|renamed|rebranded)[ ]from)[ ]
    |(?P<founded>(?:founded|established|incorporated|formed)
        (?:[ ](?:in|on|by)[ ][^;:()\n]{1,70}?)?(?<!well)(?<!such),?
        [ ](?:as|under[ ]the[ ]name))[ ]""",
    re.VERBOSE,
)
_CUES = re.compile(
    r"formerly|previously|originally|earlier|f/?k/?a|doing b|trading as|d[/.]?b[/.]?a|DBA|now [knc]"
    r"|renamed|rebranded|changed its (?:\w+ )?name to|name was|(?:its|our) (?:\w+ )?name from"
    r"|founded|established|incorporated|formed"
)
"""Where a phrase can start. This is far quicker to search for than the phrases."""
_APPOSITION = re.compile(r"(?:,? \(|, | )(?:(?:which|and) (?:is|was) |now |also )?$")
_VERB = re.compile(
    r" (?:(?:was|is|has|had|been|later|then|soon|first|officially|formally|originally|subsequently"
    r"|recently) )*$"
)
_PASSIVE = re.compile(r"\b(?:was|is|been) (?:[a-z]+ )?$")
_SUBSIDIARY = re.compile(r"subsidiar|\bunit\b|operating compan")
_OWN_SUBJECT = re.compile(r"\b(?i:(?:the )(company|firm|corporation|group)(?:['’]s)?|(it)s?)$")
_PART_OF_PHRASE = re.compile(
    r"(?:\b(?:of|by|from|with|to|at|for|and|in|into|its)|['’]s) (?:the )?$"
)
_MOST_INITIALS = 4


class StatedNames:
    def __init__(self, prose: Prose, subject: str) -> None:
        self._prose, self._text = prose, prose.text
        self._entry = Entry(prose)
        self._issuer = Issuer(prose, self._entry, subject)
        self._subject = subject

    def __iter__(self) -> Iterator[StatedName]:
        yield from self._entry_names()
        yield from self._other_names()
        yield from self._symbols()
        yield from self._defined_terms()
        yield from short_names_in(self._prose)

    @cached_property
    def _companies(self) -> Companies:
        return Companies(self._prose, People(self._prose), self._issuer, self._entry)

    @cached_property
    def _own(self) -> str | None:
        """The company whose entry or filing this is, under its present name."""
        return self._prose.heading if self._entry.exists else self._subject or self._issuer.filer

    def _is_own(self, name: str) -> bool:
        own = (self._own, self._entry.legal_name)
        return any(each and (remainder(name, each) is not None) for each in own)

    def _entry_names(self) -> Iterator[StatedName]:
        entry, heading = self._entry, self._prose.heading
        if not entry.exists:
            return
        start = self._prose.first_sentence.start
        # "Mercury (software)" admits that there are other Mercuries.
        if "(" not in self._prose.title:
            yield StatedName(heading, heading, LinkKind.USUAL, start)
            if entry.legal_name and entry.legal_name != heading:
                yield StatedName(heading, entry.legal_name, LinkKind.LEGAL, start)
        elif entry.legal_name:
            yield StatedName(entry.legal_name, heading, LinkKind.TRADING, start)
        for name in entry.other_names:
            yield StatedName(heading, name, LinkKind.TRADING, start)
        parts = bare_name(heading).split()
        for short in (" ".join(parts[:count]).rstrip(",") for count in range(1, len(parts))):
            position = first_alone(self._text, short)
            if position is None or short in entry.other_names or entry.is_its_seat(short):
                continue
            if entry.names_owner(short) or is_country(heading.removeprefix(short)):
                yield StatedName(heading, short, LinkKind.RELATED, position)
            elif entry.is_short_name(short) and can_be_short_name(short):
                yield StatedName(heading, short, LinkKind.SHORT, position)

    def _other_names(self) -> Iterator[StatedName]:
        """Former and trading names."""
        for cue in _CUES.finditer(self._text):
            start = cue.start()
            phrase = (
                None
                if self._text[start - 1 : start].isalpha()
                else _PHRASE.match(self._text, start)
            )
            if phrase and (named := name_after(self._text, phrase.end())):
                stated = self._stated(phrase, named)
                if stated and core(stated.name) != core(stated.other):
                    yield stated

    def _stated(self, phrase: re.Match[str], named: WordRun) -> StatedName | None:
        start = phrase.start()
        if phrase["changed"]:
            is_whole = self._text.startswith(" to ", named.end)
            new = name_after(self._text, named.end + len(" to ")) if is_whole else None
            return StatedName(new.text, named.text, LinkKind.FORMER, start) if new else None
        # "Tarn renamed Bolt" tells of something that Tarn owns.
        if phrase["itself"] == "" and not _PASSIVE.search(self._text, max(0, start - 30), start):
            return None
        is_apposition = phrase["former"] or phrase["trading"] or phrase["later"]
        subject = (self._apposed(start) if is_apposition else None) or self._subject_of(start)
        if not subject or not self._are_companies(phrase, subject, named):
            return None
        if len(named.words) == 1 and is_generic(named.text):  # the rest of the name was lost
            return None
        if phrase["trading"]:
            return StatedName(subject, named.text, LinkKind.TRADING, start)
        if phrase["founded"] and self._is_a_part_today(named):
            return None
        # An entry or a filing goes by the present name, whichever renaming it tells of.
        is_forward = (phrase["later"] or phrase["renamed"]) and not self._is_own(subject)
        present, former = (named.text, subject) if is_forward else (subject, named.text)
        is_initials = former.isupper() and len(former) <= _MOST_INITIALS and is_forward
        return StatedName(
            present, former, LinkKind.SHORT if is_initials else LinkKind.FORMER, start
        )

    def _are_companies(self, phrase: re.Match[str], subject: str, named: WordRun) -> bool:
        """Towns and people are renamed too, and "Ida Voss, formerly Tarn Bank" worked there."""
        if is_organisation(subject) or self._is_own(subject):
            return True
        if SYMBOL.search(self._text, max(0, phrase.start() - 40), named.end + 40):
            return True
        if phrase["bare"]:
            return is_organisation(named.text) and words(subject)[:1] == words(named.text)[:1]
        ahead = self._text[max(0, phrase.start() - len(subject) - 30) : phrase.start()]
        if re.search(rf"(?:\b(?:in|on|near) (?:the )?|[A-Z]\w+, ){re.escape(subject)}", ahead):
            return False
        return is_organisation(named.text) or bool(re.search("its|formerly known", phrase[0]))

    def _is_a_part_today(self, name: WordRun) -> bool:
        """A holding company's first name often lives on as a subsidiary's."""
        return any(
            start != name.start and _SUBSIDIARY.search(self._text, max(0, start - 80), start + 120)
            for start, _ in uses_of(self._text, bare_name(name.text))
        )

    def _apposed(self, position: int) -> str | None:
        """The name that a comma or a bracket parts from a phrase."""
        gap = _APPOSITION.search(self._text, max(0, position - 20), position)
        name = gap and name_before(self._text, gap.start())
        if not (gap and name):
            return None
        # In "a unit of Tarn, formerly Bolt", either may have been Bolt.
        is_open = "(" not in gap[0] and self._prose.before(name).endswith(" of ")
        return None if is_open else name.text

    def _subject_of(self, position: int) -> str | None:
        """The name or the company that stands right before a verb."""
        gap = _VERB.search(self._text, max(0, position - 40), position)
        if gap is None:
            return None
        end = gap.start()
        if word := _OWN_SUBJECT.search(self._text, max(0, end - 20), end):
            return self._behind(word)
        name = name_before(self._text, end)
        if name is None or _PART_OF_PHRASE.search(self._prose.before(name)):
            return None
        return self._companies.full_name(name.text)

    def _behind(self, word: re.Match[str], offset: int = 0) -> str | None:
        noun = word[word.lastindex or 0]
        is_term = noun in ("Company", "Corporation")
        return self._companies.behind(noun.lower(), offset + word.start(), capitalised=is_term)

    def _symbols(self) -> Iterator[StatedName]:
        text = self._text
        for found in (*SYMBOL.finditer(text), *_UNDER_SYMBOL.finditer(text)):
            ahead = text[max(0, found.start() - 80) : found.start()]
            _, bracket, inside = ahead.rpartition("(")
            if bracket and ")" not in inside:
                if inside and not SYMBOL.match(inside):
                    continue
                start = found.start() - len(inside) - 1
                word = _OWN_SUBJECT.search(text, max(0, start - 20), start - 1)
                holder = (
                    self._behind(word) if word and word[1] == "company" else self._bracketed(start)
                )
            elif found.re is _UNDER_SYMBOL or _LISTED.search(ahead):
                holder = self._listed(found.start())
            else:
                continue
            if holder:
                yield StatedName(holder, found[1], LinkKind.TICKER, found.start())

    def _bracketed(self, bracket: int) -> str | None:
        """The name before a bracket, unless a headline's capitals hide where it starts."""
        end = bracket - (self._text[bracket - 1 : bracket] == " ")
        name = name_before(self._text, end)
        line = self._text[max(0, end - 200) : end].rpartition("\n")[2]
        line += self._text[end : end + 200].partition("\n")[0]
        return name.text if name and self._prose.is_prose(line) else None

    def _listed(self, position: int) -> str | None:
        """The subject of the sentence that tells of a listing, if it names no other company."""
        sentence = self._prose.sentences_before(position)[0]
        subject = sentence.subject
        others = [run.text for run in sentence.runs if run != subject]
        if _NOT_NOW.search(sentence.text) or any(
            is_organisation(name) and not re.search("Exchange|Market|N(?i:asdaq)", name)
            for name in others
        ):
            return None
        if word := _OWN_STOCK.match(sentence.clause):
            # An entry may just have named a company that it bought, but that one has no listing.
            own = self._own if word[3] and self._entry.exists else None
            return self._behind(word, position - len(sentence.clause)) or own
        is_company = subject and (is_organisation(subject.text) or self._is_own(subject.text))
        return subject.text if subject and is_company and self._prose.is_whole(subject) else None

    def _defined_terms(self) -> Iterator[StatedName]:
        """As in `Harbor Motors (HM)` and `Tarn Tools, Inc. ("Tarn")`."""
        first = self._prose.first_sentence
        for bracket in _BRACKET.finditer(self._text):
            terms = [found[1] or found[2] for found in _TERM.finditer(bracket[1])]
            if not terms or not (name := self._bracketed(bracket.start())):
                continue
            is_defining = self._entry.exists and 0 < bracket.start() - first.start < len(first.text)
            is_own = is_defining and self._is_own(name)
            for term in terms if is_own or is_organisation(name) else ():
                if is_acronym(term, name):
                    kind = LinkKind.TRADING if is_own else LinkKind.SHORT
                    yield StatedName(name, term, kind, bracket.start())
                elif remainder(term, name) and can_be_short_name(term):
                    yield StatedName(name, term, LinkKind.SHORT, bracket.start())
