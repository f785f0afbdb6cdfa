"""The terms that a page defines, and the company that it is by or about."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

from adhoc.extract.naming.entries import Entry
from adhoc.extract.naming.runs import Prose, core, runs_in, words_of
from adhoc.extract.naming.spelling import trimmed
from adhoc.extract.naming.vocabulary import ORGANISATIONS
from adhoc.names.legal_forms import LEGAL_FORMS
from adhoc.names.short_names import is_acronym

NEWS_TICKER = re.compile(
    r" (?:<([A-Z\d]{1,8})(?:\.[A-Z]{1,2})?>"  # <TRN> and <TRN.N>
    r"|\(([A-Z\d]{2,8})\.[A-Z]{1,2}\)"  # (TRN.N), but not (U.S)
    r"|\(([A-Z]{1,5}) [-+]?\d+\.\d+%\))"  # (TRN -1.2%)
)
TICKER = re.compile(
    rf",? ?\((?:NYSE|N(?i:asdaq)|OTC|TSX|CSE|LSE|ASX|AIM)[\w .-]{{0,20}}: ?\w|{NEWS_TICKER.pattern}"
)
_BRACKETS = re.compile(r"(?:\s{0,2}\([^()\n]{1,240}\),?){1,8}")
_TERM = re.compile(r"[\"“]([^\"“”]{1,40})[\"”]|\(([A-Z][A-Z&]{1,7})\)|\(the (Company)\b")
_JOINED = re.compile(r" (?:of|and|for|of the) $")
_ABOUT = re.compile(r"^(?:About|ABOUT) (?![a-z]* ?\d)([^\n\f:?]{2,70})(:?[ ]*$)?", re.MULTILINE)
_SECTION_BODY = re.compile(r"[^\n]*\n+[^\n]{1,3000}(?:\n+[^\n]{80,3000}){0,2}")
_FILING = re.compile(r"(.{2,80}?)[\s,:–—-]+(?:\d{4} )?(?i:form \d+-[KQF]|10-[KQ]|annual report)\b")
_ANNOUNCES = re.compile(r"\b(?:today announce[ds]|announce[ds] today|(?:pleased|proud) to)\b")
_WIRE = re.compile(r"PRNewswire|BUSINESS WIRE|GLOBE NEWSWIRE|ACCESS ?(?:NEWS)?WIRE", re.IGNORECASE)


def alike(one: str, other: str) -> bool:
    """Whether one name starts the other."""
    return all(a == b for a, b in zip(core(one), core(other), strict=False))


class Issuer:
    def __init__(self, prose: Prose, entry: Entry, subject: str = "") -> None:
        """`subject` is the company that the page's structure names."""
        self._prose, self._entry, self._subject = prose, entry, subject

    @cached_property
    def name(self) -> str | None:
        """The one company that the page is by or about."""
        if self._subject and self.filer:
            return self.filer
        if name := self.defined("company") or self.defined("we") or self.filer or self._subject:
            return name
        if self._entry.exists:
            return self._prose.heading
        opener = self._prose.first_sentence.subject
        headline = words_of(self._prose.title)
        lead = {*headline, *words_of(self._prose.first_sentence.text)}
        parties = [
            name
            for _, name in self._sections
            if name and core(name)[0] in headline and lead.issuperset(core(name)[:2])
        ]
        if parties:
            return parties[0] if all(alike(name, parties[0]) for name in parties) else None
        if opener and opener.words[0] in headline and self._prose.is_whole(opener):
            is_listed = TICKER.match(self._prose.following(opener))
            is_owner = self._prose.following(opener, 2) in ("'s", "’s")
            return opener.text if (is_listed or self.speaks) and not is_owner else None
        return None

    @cached_property
    def speaks(self) -> bool:
        """Whether this is a release or a filing, whose "we" is the issuer."""
        return bool(
            self.filer
            or self.defined("company")
            or self.defined("we")
            or any(name for _, name in self._sections)
            or _WIRE.search(self._prose.text, 0, 1500)
            or _ANNOUNCES.search(self._prose.first_sentence.text)
        )

    @cached_property
    def filer(self) -> str | None:
        """The company in a title such as "Acme Inc. Form 10-K"."""
        filing = _FILING.match(self._prose.title)
        if filing and self._subject:
            return self._subject
        name = filing[1].partition(" /")[0] if filing else ""
        is_named = name.isupper() or name.rpartition(" ")[2].strip(".").lower() in LEGAL_FORMS
        return self._in_body(name) or (name if is_named else None)

    def section_at(self, position: int) -> tuple[int, str | None] | None:
        """The start of the "About Acme" section that a position follows, and its company.

        The notices that come after the section may be anyone's, so have no company.
        """
        index = bisect_right(self._sections, position, key=lambda section: section[0])
        if not index:
            return None
        start, name = self._sections[index - 1]
        body = _SECTION_BODY.match(self._prose.text, start)
        return start, name if body and position < body.end() else None

    def defined(self, term: str) -> str | None:
        """The name that `Name ("term")` or `Name (ABC)` gives, if the page gives only one."""
        names = self._terms.get(core(term), [])
        return names[0] if len({core(name) for name in names[:20]}) == 1 else None

    @cached_property
    def _terms(self) -> dict[tuple[str, ...], list[str]]:
        terms = defaultdict(list)
        for brackets in _BRACKETS.finditer(self._prose.text):
            found = [trimmed(match[match.lastindex or 0]) for match in _TERM.finditer(brackets[0])]
            forms = self._names_ending_at(brackets.start()) if found else []
            for term in filter(core, found):
                if name := next((n for n in forms if _defines(n, term, brackets[0])), None):
                    terms[core(term)].append(name)
        return terms

    def _names_ending_at(self, end: int) -> list[str]:
        """Longest first: "Bank of Tarn and Lowick" may be one name or two."""
        start = max(0, end - 150)
        runs = list(runs_in(self._prose.text[start:end], start))
        if not runs or runs[-1].end != end:
            return []
        first = runs.pop()
        names = [first.text]
        while runs and _JOINED.fullmatch(self._prose.text, runs[-1].end, first.start):
            first = runs.pop()
            names.append(self._prose.text[first.start : end])
        # Only initials, or the title, can tell where such a name starts.
        terms = re.findall(r"\([\"“]?([A-Z&]+)[\"”]?\)", self._prose.text[end : end + 40])
        initials = [name for name in names if any(is_acronym(term, name) for term in terms)]
        titled = [name for name in names if " ".join(core(name)) in self._prose.title.casefold()]
        return initials or titled[::-1] or (names if len(names) == 1 else [])

    @cached_property
    def _sections(self) -> list[tuple[int, str | None]]:
        sections = []
        for match in _ABOUT.finditer(self._prose.text):
            name = trimmed(match[1].partition(" (")[0]).removeprefix("the ")
            words = core(name)
            is_name = (
                words
                and match[2] is not None
                and words[0] not in ("us", "company", "author", "this", "our", "me")
                and any(run.words[0] == words[0] for run in self._prose.with_word(words[0]))
                and not re.search(r"\b(?!of|and|the|for|plc)[a-z]{2,}\b(?<!\.com)", name)
            )
            sections.append((match.start(), (self._in_body(name) or name) if is_name else None))
        return sections

    def _in_body(self, name: str) -> str | None:
        """As the text spells a name from a heading."""
        words = core(name)
        runs = self._prose.with_word(words[0]) if words else []
        return next((run.text for run in runs if core(run.text) == words), None)


def _defines(name: str, term: str, brackets: str) -> bool:
    """Brackets may also follow the end of a description: `a leader in AI ("Acme")`."""
    words, short = words_of(name), core(term)
    if len(short) == 1 and (short[0] in ORGANISATIONS or short[0] in ("we", "firm")):
        return words[-1] in ORGANISATIONS or short[0] in words or bool(TICKER.search(brackets))
    return is_acronym(term, name) or (words[: len(short)] == short and len(words) > len(short))
