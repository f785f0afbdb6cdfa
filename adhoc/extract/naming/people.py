"""The person that a lone name or a pronoun stands for."""

import re
from functools import cache, cached_property

from adhoc.extract.naming.runs import Prose, ProseSentence, WordRun, words_of
from adhoc.extract.naming.vocabulary import (
    FEMALE_TITLES,
    KIN,
    MALE_TITLES,
    NATIONALITIES,
    PARTICLES,
    ROYAL_TITLES,
    THINGS,
    TITLES,
)
from adhoc.model.page import Passage
from adhoc.names.short_names import GENERATIONS
from adhoc.names.titles import OFFICES

MALE = frozenset(("he", "his", "him", "himself"))
FEMALE = frozenset(("she", "her", "hers", "herself"))
_PRONOUN = re.compile(rf"\b(?:{'|'.join(MALE | FEMALE)})\b", re.IGNORECASE)
_THING_AHEAD = re.compile(r"\b(?:[Tt]he|[Aa]n?|[Ii]n|[Aa]t|near) $")
_SPEAKS_AHEAD = re.compile(r"\b(?:said|says|added|appointed|named|hired|appointment of) $")
_SPEAKS_AFTER = re.compile(
    r",? (?:said|says|added|told|who|\d\d,|\(born|was born|joined|joins|has joined|studied|served)"
    rf"|, (?:the |an? )?(?i:vice|{'|'.join(sorted(OFFICES - {'member', 'owner', 'partner'}))})"
)
_SPEECH = re.compile(r" (?:said|says|told|denied|added|claimed|replied)\b")
_UNNAMED = re.compile(
    rf"\b(?:{'|'.join(KIN)}|man|woman|boy|girl|friend|successor|predecessor|spokes\w+|lawyer)\b"
)
_WEDDED = re.compile(r"\b(?:Mrs\.?|Lady) $")


def without_titles(name: str) -> str:
    """Acme CEO Ida Voss is Ida Voss. King Otto keeps what tells him from other Ottos."""
    run = WordRun(name, 0)
    if len(run.words) != name.count(" ") + 1:
        return name
    titles = [i for i, word in enumerate(run.words[:-1]) if word in TITLES]
    rest = run.after(titles[-1] + 1) if titles else run
    # "Justice" and "Judge" are names too, and a title may follow its bearer
    is_name = rest.text[:1].isupper() or rest.words[0] in PARTICLES
    if not is_name or "," in name[: rest.start] or rest.words[0] in GENERATIONS:
        return name
    return rest.text


def _proper(name: str) -> list[str]:
    return [w for w in words_of(name) if w not in GENERATIONS and w not in PARTICLES]


class People:
    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self._bearers = cache(self._find_bearers)
        self._titles_of = cache(self._find_titles)
        self._is_attested_surname = cache(self._find_attestation)

    def full_name(self, span: str, passage: Passage) -> str:
        name = without_titles(span)
        if len(words := _proper(name)) != 1 or GENERATIONS.intersection(words_of(name)):
            return name
        word, pattern = words[0], re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        text = next((t for t in (passage.sentence, passage.before) if name in t), passage.title)
        places = [(text[: m.start()], text[m.end() :]) for m in pattern.finditer(text)]
        if any(_WEDDED.search(ahead[-6:]) for ahead, _ in places):
            return name  # she may go by the surname of the page's full name
        if bearers := self._bearers(word, -1):
            return self._one_of(bearers, word, passage) or name
        # "his son Otto" and "Otto and Ida Voss" bring in someone new
        is_new = any(
            KIN.intersection(words_of(ahead)[-3:]) or re.match(r",? (?:and |\(|[A-Z])", after)
            for ahead, after in places
        )
        bearers = self._bearers(word, 0)
        if len(bearers) == 1 and not is_new and bearers[0].start < passage.start + len(text):
            return bearers[0].text
        return name

    def behind(self, pronoun: str, position: int) -> str | None:
        """Follows the subjects of the sentences back to a name, and gives up at any rival."""
        gender = MALE if pronoun in MALE else FEMALE
        subject = self.subject if gender is self._subject_gender else None
        for distance, sentence in enumerate(self._prose.sentences_before(position)):
            first, *rest = words_of(sentence.clause)[:4] or ("",)
            if first in MALE | FEMALE:
                if first not in gender or (first not in ("he", "she") and KIN.intersection(rest)):
                    return None
                if subject or not self._named_in(sentence):
                    continue
                return None
            named = self._named_in(sentence)
            leader = sentence.subject and self._person(sentence.subject)
            if subject and (leader == subject or named == {subject}):
                return subject
            strangers = [r for r in sentence.runs if not self._person(r) and self._speaks(r)]
            if len(named) > 1 or strangers or _UNNAMED.search(sentence.text):
                return None
            if named:
                (name,) = named
                is_speaker = not self.subject and any(
                    self._person(run) == name and _SPEAKS_AHEAD.search(self._prose.before(run))
                    for run in sentence.runs
                )
                is_sure = name != self.subject and (leader == name or is_speaker)
                return name if is_sure and self._may_be(name, gender) else None
            if any(self._acts(run, sentence) for run in sentence.runs):
                return None
            is_quotation = sentence.text.rstrip().endswith(('"', "”"))
            if distance and not (subject or is_quotation or _PRONOUN.search(sentence.text)):
                return None
        return subject

    def _acts(self, run: WordRun, sentence: ProseSentence) -> bool:
        """Whether a name is its sentence's subject, and may be a person's for all we know."""
        is_thing = THINGS.intersection(run.words) or _THING_AHEAD.search(self._prose.before(run))
        return run == sentence.subject and not is_thing

    def _speaks(self, run: WordRun) -> bool:
        return _SPEECH.match(self._prose.following(run)) is not None

    def is_surname(self, run: WordRun) -> bool:
        return len(run.words) == 1 and bool(self._bearers(run.words[0], -1))

    def is_person(self, run: WordRun) -> bool:
        return (name := self._person(run)) is not None and self._is_attested(name)

    @cached_property
    def subject(self) -> str | None:
        """Whose biography this is."""
        heading = without_titles(self._prose.heading)
        is_name = 2 <= len(_proper(heading)) <= 4 and "," not in heading.replace(", Jr", "")
        is_human = self._subject_gender or re.search(r"\bborn\b", self._prose.first_sentence.text)
        is_firm = re.search(
            r"\b(?:is|was) an? (?:[\w-]+ ){0,5}(?:company|firm|manufacturer|brand|band|chain)\b"
            r"(?! (?:director|executive|founder|leader))",
            self._prose.first_sentence.text,
        )
        if is_name and is_human and not is_firm and self._prose.defines_heading:
            return None if THINGS.intersection(words_of(heading)[1:]) else heading
        return None

    @cached_property
    def _subject_gender(self) -> frozenset[str] | None:
        found = [word.lower() for word in _PRONOUN.findall(self._prose.text)]
        for gender in (MALE, FEMALE):
            if found and found[0] in gender and sum(w in gender for w in found) > 0.6 * len(found):
                return gender
        return None

    def _one_of(self, bearers: list[WordRun], surname: str, passage: Passage) -> str | None:
        if len(bearers) == 1:
            return bearers[0].text
        # A biography keeps the bare surname for its subject, unless kin were just named.
        if not self.subject or _proper(self.subject)[-1] != surname:
            return None
        text = passage.text
        return None if any(other.text in text for other in bearers[1:]) else self.subject

    def _find_bearers(self, word: str, place: int) -> list[WordRun]:
        """One full name for each person whose first (0) or last (-1) name is the word."""
        by_other_name: dict[tuple[str, ...], WordRun] = {}
        known: set[str] = set()
        if self.subject and _proper(self.subject)[place] == word:
            by_other_name[()] = WordRun(self.subject, 0)
            introduced = self._prose.first_sentence.subject
            known = {self.subject, introduced.text if introduced else ""}
        names = [name for run in self._prose.with_word(word) if (name := self._as_name(run))]
        for name in sorted(names, key=lambda each: len(each.words)):
            words = _proper(name.text)
            if words[place] != word or name.text in known:
                continue
            if name.after(1).text in known or name.after(2).text in known:
                continue  # a known name after a word that describes it
            known.add(name.text)
            key = (words[-1 - place], *GENERATIONS.intersection(name.words))
            by_other_name.setdefault(key, name)
        return list(by_other_name.values())

    def _as_name(self, run: WordRun) -> WordRun | None:
        """The part of a run that can be someone's full name."""
        text = without_titles(run.text)
        name = WordRun(text, run.end - len(text))
        if name.words[0] in NATIONALITIES:
            name = name.after(1)
        elif name == run and _THING_AHEAD.search(self._prose.before(run, 5)):
            return None
        words = _proper(name.text)
        whole = [word for word in words if len(word) > 1]
        if (
            len(words) < 2
            or len(whole) > 3
            or "&" in words
            or name.text.startswith("I ")
            or words[-1] in TITLES
        ):
            return None
        if THINGS.intersection(words[1:] if name != run else words) or not name.text[0].isupper():
            return None
        if any(len(w) > 1 and w.isalnum() and w.isupper() for w in name.text.split()[:2]):
            return None
        starts_sentence = not self._prose.before(name, 3).strip(' "“')[-1:].isalnum()
        is_common = len(words[0]) > 5 and self._prose.uses_in_lower_case(words[0])
        return None if starts_sentence and is_common else name

    def _person(self, run: WordRun) -> str | None:
        """The full name that a run gives or shortens, if it can be a person's."""
        name = self._as_name(run)
        words = _proper(name.text if name else without_titles(run.text))
        if self.subject and len(words) == 1 and words[0] == _proper(self.subject)[0]:
            return self.subject
        if not words or (name is None and len(words) > 1):
            return None
        bearers = self._bearers(words[-1], -1)
        if self.subject and words[-1] == _proper(self.subject)[-1]:
            is_other = name and any(name.text == other.text for other in bearers[1:])
            return name.text if name and is_other else self.subject
        if len(bearers) == 1:
            return bearers[0].text
        if name is None and len(first_named := self._bearers(words[0], 0)) == 1:
            return first_named[0].text if self._is_attested(first_named[0].text) else None
        return name.text if name else None

    def _named_in(self, sentence: ProseSentence) -> set[str]:
        """Everyone in a sentence. A subject that cannot be told from a person counts as one."""
        named = {self._person(run) for run in sentence.runs if self.is_person(run)}
        for run in sentence.runs:
            is_titled = not (TITLES | ROYAL_TITLES).isdisjoint(run.words[:-1])
            is_leader = self._acts(run, sentence)
            if (is_titled and run.words[-1] not in TITLES) or (is_leader and self._as_name(run)):
                named.add(self._person(run) or run.text)
        return {name for name in named if name}

    def _is_attested(self, name: str) -> bool:
        """Whether the page treats a name as a person's: with a title, an age or speech."""
        return name == self.subject or self._is_attested_surname(_proper(name)[-1])

    def _find_attestation(self, surname: str) -> bool:
        return any(
            run.words[-1] == surname
            and (
                TITLES.intersection(run.words[:-1])
                or TITLES.intersection(words_of(self._prose.before(run, 20))[-1:])
                or _SPEAKS_AHEAD.search(self._prose.before(run, 20))
                or _SPEAKS_AFTER.match(self._prose.following(run))
            )
            for run in self._prose.with_word(surname)
        )

    def _may_be(self, name: str, gender: frozenset[str]) -> bool:
        if len(words := _proper(name)) < 2 or name != without_titles(name):
            return False
        contrary = FEMALE_TITLES if gender is MALE else MALE_TITLES
        return self._is_attested(name) and contrary.isdisjoint(self._titles_of(words[-1]))

    def _find_titles(self, surname: str) -> frozenset[str]:
        return TITLES.intersection(run.words[0] for run in self._prose.with_word(surname))
