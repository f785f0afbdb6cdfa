"""A company's own entry in an encyclopedia, and the names under which it goes there."""

import re
from functools import cached_property

from adhoc.extract.naming.runs import IS_A, Prose, WordRun, core
from adhoc.extract.naming.vocabulary import OWNER_FOLLOWS, OWNS, TITLES
from adhoc.names.keys import has_legal_form
from adhoc.names.legal_forms import LEGAL_FORMS
from adhoc.names.short_names import adds_little

_IS_FIRM = re.compile(
    r"\b(?:compan(?:y|ies)|firm|corporation|conglomerate|manufacturer|maker|retailer|bank|airline"
    r"|chain|provider|producer|developer|publisher|supplier|operator|business|group|studio"
    r"|investment trust|insurer|utility|distributor)\b"
)
_AFTER_THE_NOUN = re.compile(
    r" (?:by|from|in|on|for|with|that|which|who|whose|(?<!one )of|[a-z]+ed (?:as|to|at))\b(?!-)"
)
_LIFE = re.compile(
    r"\bborn\b|\([^)]*\d{4} ?[–-] ?[^)]*\d{4}|(?<!company )(?<!corporation )\bwho(?:se)?\b"
)
_GOES_BY = re.compile(
    r"(?i:(?:commonly|better|also|simply|often|usually|popularly) (?:known|called|referred to)"
    r"(?: simply| just)?(?: as)?|(?:doing business|trading|branded|stylized|styled) as|d/?b/?a"
    r"|(?:using|under) the (?:trademark|brand name|trade name))(?: simply| just| the)? [\"“]?$"
)
_NAME_ENDS = re.compile(r"[,;)\"”]| \(| (?:is|was|or) ")
_LEGAL_LEAD = re.compile(
    r"(?:The )?((?:[A-Z][\w.&'’-]*(?:,| and| of| &)? ){1,7}?(?:and Company|& Co\.))"
    r"(?= \(| is | was )"
)
"""A legal name that is no single run, as "Hale, Rook and Company" is."""
_LEAD = 1500  # characters, in which an entry says whose the company is or was


def _defines_a_firm(sentence: str) -> bool:
    """Not "is a van made by the manufacturer Tarn", nor a person who "is a producer"."""
    verb = IS_A.search(sentence)
    kind = _AFTER_THE_NOUN.split(sentence[verb.start() :], maxsplit=1)[0] if verb else ""
    return bool(_IS_FIRM.search(kind)) and not _LIFE.search(sentence)


def _is_legal(name: WordRun) -> bool:
    return len(name.words) > 1 and name.words[-1] in LEGAL_FORMS


class Entry:
    def __init__(self, prose: Prose) -> None:
        self._prose, self.title = prose, prose.heading

    @cached_property
    def exists(self) -> bool:
        prose = self._prose
        goes_by_heading = core(prose.heading) in map(core, self.other_names)
        is_firm = bool(self.legal_name) or _defines_a_firm(prose.first_sentence.text)
        is_about_it = prose.defines_heading or goes_by_heading
        if is_firm and is_about_it:
            return not self._is_another_firms(prose.heading)
        # "Tarn Inc. makes pumps", on a page called Tarn.
        subject = prose.first_sentence.subject
        return bool(subject and _is_legal(subject) and core(subject.text) == core(prose.title))

    def opens_with(self, position: int) -> bool:
        """Whether a place in the text belongs to its summary, which keeps to the company."""
        return self.exists and position < _LEAD

    def _is_another_firms(self, name: str) -> bool:
        """As the title's name is in "Tarn Foods Inc. is a subsidiary of Tarn"."""
        sentence = self._prose.first_sentence
        if sentence.subject and core(sentence.subject.text) == core(name):
            return False
        if self.is_its_seat(name):
            return False
        return any(core(r.text) == core(name) for r in sentence.runs if r not in self._definition)

    def is_short_name(self, name: str) -> bool:
        """Whether it stands for the company here, as "Tarn" does on the page of Tarn Foods."""
        short, whole = core(name), core(self._prose.heading)
        if not self.exists or short == whole:
            return False
        if short in map(core, self.other_names):
            return True
        if not short or whole[: len(short)] != short:
            return False
        alone = [run for run in self._prose.with_word(short[0]) if core(run.text) == short]
        if not alone or self.names_owner(name) or any(map(self._is_another, alone)):
            return False
        return len(alone) > 1 or self._carries_on(alone[0])

    def is_its_seat(self, name: str) -> bool:
        """As Tarnby is in "Tarnby Games is a publisher in Tarnby, Ohio"."""
        place = rf"\b(?:in|near) {re.escape(name)}(?:[,.]| [a-z])"
        return re.search(place, self._prose.first_sentence.text) is not None

    def _carries_on(self, run: WordRun) -> bool:
        """Whether a name starts a sentence of the summary, and no owner is spoken of there."""
        starts_sentence = self._prose.before(run, 2) == ". " or self._prose.before(run, 1) == "\n"
        return starts_sentence and not OWNS.search(self._prose.text[:_LEAD]) and run.start < _LEAD

    def names_owner(self, name: str) -> bool:
        """Whether it starts the name of a parent or forerunner."""
        lead = self._prose.text[:_LEAD]
        return any(
            OWNER_FOLLOWS.search(lead[max(0, start - 120) : start])
            for start in (found.start() for found in re.finditer(re.escape(name), lead))
            if not lead.startswith(self._prose.heading, start)
        )

    def _is_another(self, run: WordRun) -> bool:
        is_legal = run.words[-1] in LEGAL_FORMS
        return is_legal or all(self._prose.beside(run, self.title, reach=120))

    @cached_property
    def _definition(self) -> list[WordRun]:
        """The names ahead of "is a" in the first sentence, if its subject comes first."""
        sentence = self._prose.first_sentence
        verb = IS_A.search(sentence.text)
        if not (verb and sentence.subject):
            return []
        return [run for run in sentence.runs if run.end <= sentence.start + verb.start()]

    def _is_whole(self, run: WordRun) -> bool:
        return bool(_NAME_ENDS.match(self._prose.following(run))) and TITLES.isdisjoint(run.words)

    @cached_property
    def legal_name(self) -> str | None:
        lead = _LEGAL_LEAD.match(self._prose.first_sentence.text)
        if lead and has_legal_form(lead[1]) and self._definition:
            return lead[1]
        subject = self._prose.first_sentence.subject
        if subject not in self._definition or not self._is_whole(subject):
            return None
        is_in_full = _is_legal(subject) or adds_little(self.title, subject.text)
        return subject.text if is_in_full else None

    @cached_property
    def other_names(self) -> list[str]:
        runs = (run.after(1) if run.words[0] == "dba" else run for run in self._definition)
        return [
            run.text
            for run in runs
            if run.text and _GOES_BY.search(self._prose.before(run, 60))
            if self._is_whole(run) and not self._is_another_firms(run.text)
        ]
