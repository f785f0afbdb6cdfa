"""The company that a short name, "the company", "it" or "we" stands for."""

import re
from functools import cache

from adhoc.extract.naming.entries import Entry
from adhoc.extract.naming.issuers import TICKER, Issuer, alike
from adhoc.extract.naming.people import People
from adhoc.extract.naming.runs import LOOK_BACK, Prose, ProseSentence, WordRun, core, words_of
from adhoc.extract.naming.shortening import can_be_short_name
from adhoc.extract.naming.vocabulary import ORGANISATIONS, TITLES
from adhoc.names.legal_forms import LEGAL_FORMS
from adhoc.names.short_names import DESCRIPTORS, adds_division, adds_trade, initials

WE = frozenset(("we", "our", "us", "ours"))
IT = frozenset(("it", "its"))
FIRM = frozenset(("company", "firm", "group", "corporation", "business", "registrant"))

_KINDS = frozenset(("banca", "banco", "banque", "groupe", "grupa", "grupo", "gruppo"))
"""Other languages put these before the name, where English puts "Group" or "Bank" after it."""
_CARRIES_ON = re.compile(rf"(?i:its?|we|our|(?:the|this) (?:{'|'.join(FIRM)}))\b")
_BRINGS_ANOTHER = re.compile(
    r"\b(?:acqui\w+|bought|buys?|purchas\w+|merge\w*|sold to|takeover|took over|subsidiar\w+"
    r"|joint venture|spun|spin-?off|invest(?:ed|ment) in|join(?:ed|s|ing)|worked|served"
    r"|(?<!is )(?<!was )(?:a|an|another) (?:[\w-]+ ){0,4}(?:company|firm|startup))\b"
)
_OWN_SECTION = re.compile(
    r"(?i:(?:corporate |company |early )?(?:history|years|background|overview|origins|operations))"
)
"""A heading that turns back to the page's own company."""
_SINGULAR_VERB = re.compile(r"\s(?:is|was|has|(?:said|says|announced)(?: that)?\sit)\b")
_NEW_THING = re.compile(r"^(?!.*\b(?:is|was) (?:an?|the)\b).*\ban? ")
_SPEAKER = r"\b(?:said|says|stated|added|commented|noted|explained|continued|concluded)\b"

_POST = rf"\b(?:{'|'.join(sorted(TITLES))})\b"
_WORKS_THERE = re.compile(rf"{_POST}[\w &-]{{0,40}}?(?: of| at|,) \0|\0[\w'’ ]{{0,30}}? {_POST}")
"""Matches a speaker's post, with a NUL in place of the company's name."""


class Companies:
    def __init__(self, prose: Prose, people: People, issuer: Issuer, entry: Entry) -> None:
        self._prose, self._people, self._entry = prose, people, entry
        self._issuer = issuer
        self.full_name = cache(self._find_full_name)
        self._company_forms = cache(self._find_company_forms)

    def behind(self, word: str, position: int, *, capitalised: bool) -> str | None:
        """`word` is a pronoun, or the noun of "the company"."""
        name = self._behind(word, position, capitalised)
        return name and self.full_name(name)

    def _behind(self, word: str, position: int, capitalised: bool) -> str | None:
        section = self._issuer.section_at(position)
        start, owner = section or (0, self._issuer.name)
        if word in WE:
            return self._speaker(owner, position) if owner and self._issuer.speaks else None
        if capitalised and not (section and owner) and (defined := self._issuer.defined(word)):
            return defined
        if capitalised and self._issuer.filer and word in FIRM:
            return owner
        if word not in FIRM | IT and not (owner and word in core(owner)):
            return None
        for distance, sentence in enumerate(self._prose.sentences_before(position)):
            if sentence.start <= start and section:
                break
            if word in FIRM and _OWN_SECTION.fullmatch(sentence.text.strip()):
                break
            subject = sentence.subject
            others = [
                r for r in sentence.runs if r != subject and not (owner and alike(r.text, owner))
            ]
            is_crowded = any(self._company_forms(run.words[0]) for run in others) or (
                others and _BRINGS_ANOTHER.search(sentence.text)
            )
            if word in IT and distance and _NEW_THING.search(sentence.clause):
                return None
            if subject and not self._people.is_person(subject) and subject.words[-1] not in TITLES:
                # "Acme bought Bolt and moved its staff" is open, "Acme said it" is not.
                return None if is_crowded else self._leader(subject, owner, word)
            if is_crowded or (word in IT and not self._leaves_it(sentence, distance)):
                return None
        return owner if word not in IT or section else None

    def _leaves_it(self, sentence: ProseSentence, distance: int) -> bool:
        """Whether "it" can look past a sentence: any new subject would be what it means."""
        return bool(_CARRIES_ON.match(sentence.clause)) or not (distance or sentence.clause.strip())

    def _leader(self, subject: WordRun, owner: str | None, word: str) -> str | None:
        if word in IT and self._prose.following(subject, 2) in ("'s", "’s"):
            return None
        if owner and (core(self.full_name(subject.text)) == core(self.full_name(owner))):
            return owner
        if self._people.is_surname(subject):
            return None
        is_company = core(self.full_name(subject.text)) in self._company_forms(subject.words[0])
        return subject.text if self._prose.is_whole(subject) and is_company else None

    def _speaker(self, owner: str, position: int) -> str | None:
        """The owner, unless the word is quoted from someone who is not said to work there."""
        text = self._prose.text
        ahead = text[max(0, position - 2 * LOOK_BACK) : position].rpartition("\n")[2]
        line = ahead + text[position : position + 2 * LOOK_BACK].partition("\n")[0]
        is_quoted = ahead.count('"') % 2 or ahead.rfind("“") > max(
            ahead.rfind("”"), ahead.rfind('"')
        )
        narration = re.sub(r'["“][^"“”]*(?:["”]|$)', " ", line)
        if not is_quoted:
            return None if re.search(_SPEAKER, narration) and not self._issuer.filer else owner
        marked = re.sub(rf"\b{re.escape(core(owner)[0])}\b", "\0", narration.casefold())
        speakers = re.findall(_SPEAKER, narration)
        is_outsider = re.search(r"\b(?:former|customer|client|analyst|investor)", narration)
        is_sure = len(speakers) == 1 and _WORKS_THERE.search(marked)
        return owner if is_sure and not is_outsider else None

    def _find_company_forms(self, first_word: str) -> set[tuple[str, ...]]:
        """The names starting with a word that a legal form or a stock symbol marks as companies."""
        return {
            core(run.text)
            for run in self._prose.with_word(first_word)
            if run.words[0] == first_word
            and (
                (len(run.words) > 1 and run.words[-1] in LEGAL_FORMS | DESCRIPTORS)
                or TICKER.match(self._prose.following(run))
            )
        }

    def _find_full_name(self, name: str) -> str:
        short = core(name)
        if whole := self._cut_at_and(name):
            return whole
        if not short or words_of(name)[-1] in LEGAL_FORMS:
            return name
        if short == core(heading := self._prose.heading):
            # The entry of Tarn KGaA does not mean Tarn & Co. by "Tarn".
            return heading if words_of(heading)[-1] in LEGAL_FORMS and self._entry.exists else name
        if self._entry.is_short_name(name):
            return self._prose.heading
        if defined := self._issuer.defined(name):
            return defined
        if longer := self._spelled_out(name) or self._with_first_word(name):
            return longer
        runs = [run for run in self._prose.with_word(short[0]) if run.words[: len(short)] == short]
        if not runs:
            return name
        full, alone = runs[0], [run for run in runs if core(run.text) == short]
        words = core(full.text)
        if self._prose.before(full, 3).lower().endswith((" a ", "an ")):
            return name  # "a Tarn Company"
        if words == short:  # at most a legal form to add, and two of those are two companies
            forms = {run.words for run in alone} - {short}
            return full.text if forms == {full.words} else name
        rivals = [
            run for run in runs if not alike(run.text, full.text) and run.words[-1] in ORGANISATIONS
        ]
        if rivals or any(run.words != short or self._is_parent(run, full) for run in alone):
            return name
        if (
            short[-1] in ORGANISATIONS
            or TITLES.intersection(words)
            or not self._prose.is_whole(full)
        ):
            return name
        is_own_page = words in (core(self._prose.heading), core(self._issuer.name or ""))
        if DESCRIPTORS.issuperset(words[len(short) :]) or self._is_introduced(name, full):
            return full.text
        if len(short) > 1 and (is_own_page or full.words[-1] in ORGANISATIONS):
            return full.text
        # "Siemens" beside "Siemens Energy" is the same only as its page's everyday name.
        return full.text if is_own_page and 2 * len(alone) > len(runs) and len(alone) > 2 else name

    def _is_introduced(self, short: str, full: WordRun) -> bool:
        """News gives a name once with its symbol, legal form or trade, and then shortens it."""
        tells_trade = adds_trade(short, full.text) or full.words[-1] in DESCRIPTORS
        is_subject = tells_trade and full == self._prose.first_sentence.subject
        is_formal = full.words[-1] in LEGAL_FORMS or is_subject
        is_listed = TICKER.match(self._prose.following(full)) is not None
        is_marked = is_listed or (is_formal and not adds_division(short, full.text))
        return is_marked and not self._entry.exists and can_be_short_name(short)

    def _cut_at_and(self, name: str) -> str | None:
        """The "Hale and Rook" that is meant by "Rook", if a verb shows it to be one company."""
        text = self._prose.text
        runs = [r for r in self._prose.with_word((core(name) or ("",))[0]) if r.text == name]
        if not runs or not all(text.endswith(" and ", 0, run.start) for run in runs):
            return None
        for run in runs:
            first = self._prose.sentences_before(run.start)[0].subject
            is_one = first and first.end == run.start - len(" and ")
            if first and is_one and _SINGULAR_VERB.match(self._prose.following(run)):
                return text[first.start : run.end]
        return None

    def _spelled_out(self, name: str) -> str | None:
        """The one name in the first sentence that has these three or more initials."""
        if len(name) < 3 or not (name.isalpha() and name.isupper()):
            return None
        runs = self._prose.first_sentence.runs
        fitting = {run.text for run in runs if initials(run.text) == name}
        return fitting.pop() if len(fitting) == 1 else None

    def _with_first_word(self, name: str) -> str | None:
        """The "Grupo Tarn" that a story opens with, and goes on to call "Tarn"."""
        subject = self._prose.first_sentence.subject
        is_shortened = subject and core(subject.text)[1:] == core(name)
        return subject.text if subject and is_shortened and subject.words[0] in _KINDS else None

    def _is_parent(self, run: WordRun, full: WordRun) -> bool:
        """Whether the short name is used as if for the owner of the longer one."""
        return any(self._prose.beside(run, full.text, reach=80))
