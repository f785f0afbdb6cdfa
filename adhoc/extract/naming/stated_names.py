"""The other names that a page's prose gives to companies."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, combinations

from adhoc.extract.naming.companies import Companies
from adhoc.extract.naming.entries import Entry
from adhoc.extract.naming.issuers import NEWS_TICKER, Issuer
from adhoc.extract.naming.people import People
from adhoc.extract.naming.runs import Prose, WordRun, core
from adhoc.extract.naming.shortening import (
    StatedName,
    can_be_short_name,
    first_alone,
    openings_in,
    short_kind,
    short_names_in,
    story_subject,
    uses_of,
)
from adhoc.extract.naming.whole_names import is_organisation, name_after, name_before
from adhoc.model.name_link import LinkKind
from adhoc.names.keys import differ_in_form, has_legal_form
from adhoc.names.search_names import bare_name
from adhoc.names.short_names import adds_little, is_acronym, is_generic, remainder, words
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
    r"""(?P<former>(?:formerly|previously|originally|earlier|once)
            [ ](?:known[ ]as|named|called|branded)
        |(?<=was[ ])(?:known[ ]as|named|called)(?=[ ][^;\n]{1,60}[ ]until[ ])
        |f/k/a|fka|(?P<bare>formerly))[ :]
    |(?P<trading>(?:doing[ ]business|trading)[ ]as|d/b/a|d\.b\.a\.|dba|DBA)[ ]
    |(?P<later>now[ ](?:known[ ]as|named|called))[ ]
    |(?P<changed>(?:(?:its|our)[ ](?:corporate[ ]|legal[ ])?name|renamed|rebranded)[ ]from)[ ]
    |(?P<renamed>(?:renamed|rebranded)(?P<itself>(?:[ ]itself)?(?:[ ](?:as|to))?)
        |changed[ ]its[ ](?:corporate[ ]|legal[ ])?name[ ]to|name[ ]was[ ]changed[ ]to)[ ]
    |(?P<founded>(?:founded|established|incorporated|formed)
        (?:[ ](?:in|on|by)[ ][^;:()\n]{1,70}?)?(?<!well)(?<!such),?
        [ ](?:as|under[ ]the[ ]name))[ ]""",
    re.VERBOSE,
)
_CUES = re.compile(
    r"formerly|previously|originally|earlier|once k|f/?k/?a|doing b|trading as|d[/.]?b[/.]?a|DBA"
    r"|now [knc]|renamed|rebranded|changed its (?:\w+ )?name to|name was"
    r"|(?:its|our) (?:\w+ )?name from|founded|established|incorporated|formed"
    r"|known as|named|called"
)
"""Where a phrase can start. This is far quicker to search for than the phrases."""
_APPOSITION = re.compile(
    r"(?:,? \(|, | )(?:(?:which|and) (?:is|was) |now |also )?$|, the (?:[a-z-]+ ){1,4}$"
)
_VERB = re.compile(
    r" (?:(?:was|is|has|had|been|later|then|soon|first|officially|formally|originally|subsequently"
    r"|recently) )*$"
)
_ASIDE = re.compile(r"( \()(?:which was )?(?:later |since |subsequently |now )?$")
_BUYS = re.compile(r"\b(?:acquir\w+|bought|buy|(?:acquisition|purchase) of|merged? with) $")
_AS_A_PARTY = re.compile(r"\b(?:acqui\w+|bought|buy|purchas\w+|merge\w+|subsidiary|parent)\b[^.]*$")
_PASSIVE = re.compile(r"\b(?:was|is|been) (?:[a-z]+ )?$")
_SUBSIDIARY = re.compile(r"subsidiar|\bunit\b|operating compan")
_OWN_SUBJECT = re.compile(r"\b(?i:(?:the )(company|firm|corporation|group)(?:['’]s)?|(it)s?)$")
_PART_OF_PHRASE = re.compile(
    r"(?:\b(?:of|by|from|with|to|at|for|and|in|into|its|which)|['’]s) (?:the )?$"
)
_MOST_INITIALS = 4
_USUAL_COUNT = 3
_MOST_NAMESAKES = 10


class StatedNames:
    def __init__(self, prose: Prose, subject: str) -> None:
        self._prose, self._text = prose, prose.text
        self._entry = Entry(prose)
        self._issuer = Issuer(prose, self._entry, subject)
        self._subject = subject

    def __iter__(self) -> Iterator[StatedName]:
        others = list(self._other_names())
        renamed = {frozenset((core(each.name), core(each.other))) for each in others}
        found = (self._entry_names(), others, self._symbols(), self._defined_terms())
        prose = self._prose
        own = story_subject(prose) or (self._issuer.name if self._issuer.speaks else None)
        shortened = (short_names_in(prose, own), openings_in(prose, self._own or own))
        for each in chain(*found, *shortened):
            # That one is the other's owner is a guess, and that it was renamed is stated.
            pair = frozenset((core(each.name), core(each.other)))
            if each.kind is not LinkKind.RELATED or pair not in renamed:
                yield each
        yield from self._namesakes(others)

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
            # The entry of Tarn plc that opens with "Tarn is" settles whose the bare name is.
            subject = self._prose.first_sentence.subject
            if subject and subject.words == core(heading) and has_legal_form(heading):
                yield StatedName(heading, subject.text, LinkKind.TRADING, start)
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
            elif self._goes_by(short) and can_be_short_name(short):
                yield StatedName(heading, short, short_kind(self._prose, short, heading), position)

    def _goes_by(self, short: str) -> bool:
        """Whether the entry's company is meant by the first words of its title."""
        alone = [start for start, rest in uses_of(self._text, short) if not rest]
        is_bought = 10 * sum(
            bool(_BUYS.search(self._text, max(0, at - 30), at)) for at in alone
        ) > len(alone)
        is_usual = len(alone) >= _USUAL_COUNT and adds_little(short, self._prose.heading)
        return (is_usual and not is_bought) or self._entry.is_short_name(short)

    def _namesakes(self, renamings: list[StatedName]) -> Iterator[StatedName]:
        """The entry of Tarn Inc. means a forerunner or a subsidiary by a "Tarn Corp." in a deal."""
        legal = self._entry.exists and self._entry.legal_name
        if not legal:
            return
        runs = self._prose.with_word(core(legal)[0])
        starts = {
            run.text: run.start
            for run in runs
            if core(run.text) == core(legal) and _AS_A_PARTY.search(self._prose.before(run, 80))
        }
        former = [each.other for each in renamings if core(each.other) == core(legal)]
        others = [name for name in starts if all(differ_in_form(name, n) for n in (legal, *former))]
        for one, other in combinations([legal, *others[:_MOST_NAMESAKES]], 2):
            if differ_in_form(one, other):
                yield StatedName(one, other, LinkKind.RELATED, starts[other])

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
                if stated and (
                    core(stated.name) != core(stated.other) or differ_in_form(*stated[:2])
                ):
                    yield stated

    def _stated(self, phrase: re.Match[str], named: WordRun) -> StatedName | None:
        start = phrase.start()
        if phrase["changed"]:
            is_whole = self._text.startswith(" to ", named.end)
            new = name_after(self._text, named.end + len(" to ")) if is_whole else None
            return StatedName(new.text, named.text, LinkKind.FORMER, start) if new else None
        subject = self._subject_for(phrase)
        if not subject or not self._are_companies(phrase, subject, named):
            return None
        if _is_fragment(named.text) or (" " not in subject and is_generic(subject)):
            return None
        if named.text.isupper() and self._prose.following(named).startswith(" on the "):
            return None  # "formerly TRN on the NYSE"
        if phrase["trading"]:
            return StatedName(subject, named.text, LinkKind.TRADING, start)
        if phrase["founded"] and self._is_a_part_today(named):
            return None
        # An entry or a filing goes by the present name, whichever past renaming it tells of.
        is_forward = phrase["later"] or (phrase["renamed"] and not self._is_own(subject))
        present, former = (named.text, subject) if is_forward else (subject, named.text)
        is_initials = former.isupper() and len(former) <= _MOST_INITIALS and is_forward
        return StatedName(
            present, former, LinkKind.SHORT if is_initials else LinkKind.FORMER, start
        )

    def _subject_for(self, phrase: re.Match[str]) -> str | None:
        """The company that a phrase gives another name."""
        start, reach = phrase.start(), max(0, phrase.start() - 30)
        if phrase["renamed"] and (aside := _ASIDE.search(self._text, reach, start)):
            return self._apposed(aside.end(1))
        # "Tarn renamed Bolt" tells of something that Tarn owns.
        if phrase["itself"] == "" and not _PASSIVE.search(self._text, reach, start):
            return None
        is_apposition = phrase["former"] or phrase["trading"] or phrase["later"]
        return (self._apposed(start) if is_apposition else None) or self._subject_of(start)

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
        gap = _APPOSITION.search(self._text, max(0, position - 60), position)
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
            if holder and not _is_fragment(holder):
                yield StatedName(holder, found[1], LinkKind.TICKER, found.start())
        for found in NEWS_TICKER.finditer(text):
            if (holder := self._bracketed(found.start() + 1)) and not _is_fragment(holder):
                symbol = found[found.lastindex or 0]
                yield StatedName(holder, symbol, LinkKind.TICKER, found.start())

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


def _is_fragment(name: str) -> bool:
    """Whether the rest of the name was lost, as it is from "Chemicals, Inc."."""
    return len(words(name)) == 1 and is_generic(name)
