"""The other names that a page's prose gives to companies."""

import re
from collections.abc import Iterator
from itertools import chain, combinations

from adhoc.extract.naming.page_company import PageCompany
from adhoc.extract.naming.renamings import Renamings
from adhoc.extract.naming.runs import Prose, core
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
from adhoc.extract.naming.symbols import symbols_on
from adhoc.extract.naming.whole_names import (
    is_organisation,
    name_before,
    name_before_bracket,
)
from adhoc.model.name_link import LinkKind
from adhoc.names.keys import differ_in_form, has_legal_form
from adhoc.names.search_names import bare_name
from adhoc.names.short_names import adds_little, is_acronym, remainder
from adhoc.values.places import is_country

_BRACKET = re.compile(r"\(([^()\n]{2,120})\)")
_TERM = re.compile(r"[\"“]([A-Z][^\"“”]{1,40}?)[,.]?[\"”]|^([A-Z][A-Z&]{1,7})(?:$|;)")
_INITIALS_AFTER = re.compile(
    r", (?:or|(?:[a-z]+ )?(?:abbreviated|known|shortened)(?: as| to)?) ([A-Z&]{2,8})\b"
)
_INITIALS_AT_END = re.compile(r"\b([A-Z&]{2,8}) $")
_BUYS = re.compile(r"\b(?:acquir\w+|bought|buy|(?:acquisition|purchase) of|merged? with) $")
_AS_A_PARTY = re.compile(r"\b(?:acqui\w+|bought|buy|purchas\w+|merge\w+|subsidiary|parent)\b[^.]*$")
_USUAL_COUNT = 3
_MOST_NAMESAKES = 10


class StatedNames:
    def __init__(self, prose: Prose, subject: str) -> None:
        self._prose, self._text = prose, prose.text
        self._page = PageCompany(prose, subject)
        self._entry, self._issuer = self._page.entry, self._page.issuer

    def __iter__(self) -> Iterator[StatedName]:
        others = list(Renamings(self._page))
        renamed = {frozenset((core(each.name), core(each.other))) for each in others}
        defined = chain(self._defined_terms(), self._initials())
        found = (self._entry_names(), others, symbols_on(self._page), defined)
        prose = self._prose
        own = story_subject(prose) or (self._issuer.name if self._issuer.speaks else None)
        shortened = (short_names_in(prose, own), openings_in(prose, self._page.name or own))
        for each in chain(*found, *shortened):
            # That one is the other's owner is a guess, and that it was renamed is stated.
            pair = frozenset((core(each.name), core(each.other)))
            if each.kind is not LinkKind.RELATED or pair not in renamed:
                yield each
        yield from self._namesakes(others)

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

    def _defined_terms(self) -> Iterator[StatedName]:
        """As in `Harbor Motors (HM)` and `Tarn Tools, Inc. ("Tarn")`."""
        first = self._prose.first_sentence
        for bracket in _BRACKET.finditer(self._text):
            terms = [found[1] or found[2] for found in _TERM.finditer(bracket[1])]
            if not terms or not (name := name_before_bracket(self._prose, bracket.start())):
                continue
            is_defining = self._entry.exists and 0 < bracket.start() - first.start < len(first.text)
            is_own = is_defining and self._page.is_named(name)
            is_company = is_own or is_organisation(name)
            for term in terms:
                if is_acronym(term, name):
                    kind = LinkKind.SHORT if is_company else LinkKind.OPENING
                    yield StatedName(
                        name, term, LinkKind.TRADING if is_own else kind, bracket.start()
                    )
                elif is_company and remainder(term, name) and can_be_short_name(term):
                    yield StatedName(name, term, LinkKind.SHORT, bracket.start())

    def _initials(self) -> Iterator[StatedName]:
        """As in "Harbor Motors, or HM" and "HM (Harbor Motors)"."""
        for found in _INITIALS_AFTER.finditer(self._text):
            name = name_before(self._text, found.start())
            if name and is_acronym(found[1], name.text):
                yield StatedName(name.text, found[1], LinkKind.OPENING, found.start())
        for bracket in _BRACKET.finditer(self._text):
            letters = _INITIALS_AT_END.search(
                self._text, max(0, bracket.start() - 9), bracket.start()
            )
            if letters and bracket[1][0].isupper() and is_acronym(letters[1], bracket[1]):
                yield StatedName(bracket[1], letters[1], LinkKind.OPENING, bracket.start())
