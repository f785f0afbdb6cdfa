"""A page's runs of capitalised words, from which every name that we add is taken."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from adhoc.extract.naming.vocabulary import OPENERS, OWNS, PARTICLES, TITLES, folded
from adhoc.extract.stories import LINE, opening, without_dateline
from adhoc.model.page import Page
from adhoc.names.legal_forms import LEGAL_FORMS

LOOK_BACK = 900
"""How many characters before a referring word its name may stand."""

IS_A = re.compile(r"\b(?:is|was|are|were) (?:an?|the|one)\b")
"""The verb of a definition."""

SHORTENED_ENDINGS = "Inc|Corp|Co|Ltd|Jr|Sr|INC|CORP|LTD"
"""The last words of a name that take a full stop."""

_UPPER = "".join(filter(str.isupper, map(chr, range(0x500))))
_SHORT = "Mr|Mrs|Ms|Dr|Prof|Sen|Rep|Gov|Gen|Col|Lt|Sgt|Capt|Rev|St"
_LEGAL = "|".join(sorted(LEGAL_FORMS))
_CLOSING = rf"(?:{SHORTENED_ENDINGS})\.|[A-Z]\.[A-Z](?:\.(?![ ][A-Z])|(?=[ ][a-z]))"
_WORD = rf"""(?!{_CLOSING})(?:(?:[A-Z]\.){{1,3}}(?!\w)|(?:{_SHORT})\.
    |(?:[a-z]|al-|el-|\d{{1,2}})?[{_UPPER}]\w*+
    (?:[-–&]\w++|\.(?:com|ai|io)\b|['’](?![sS]\b)\w++)*+)"""
_RUN = re.compile(
    rf"""(?<![\w.&-])(?![a-z][a-z][^-]|\W){_WORD}
    (?:[ ](?:(?:&|{"|".join(sorted(PARTICLES))})[ ]){{0,2}}{_WORD}){{0,11}}
    (?:,?[ ](?:&[ ])?(?:{_CLOSING})|,[ ](?=[A-Z])(?i:{_LEGAL})\b(?![ ][A-Z])|[ ]plc\b){{0,2}}""",
    re.VERBOSE,
)
SENTENCE_BREAK = re.compile(
    r"""(?=\s)  # spares all other places the tests below
    (?: [\n\f]+ | (?:(?<=[a-z\d)\]]{2}[.!?])|(?<=[A-Z]{2}[.!?])|(?<=[.!?]["”’]))
    (?<!Inc\.)(?<!Corp\.)(?<!Ltd\.)(?<!Mrs\.)(?<!Prof\.)(?<!Sen\.)(?<!Gov\.)(?<!Gen\.)(?<!Rep\.)
    (?<!Bros\.)
    \s+(?=["“A-Z])
    | (?:(?<=Inc\.)|(?<=Ltd\.)|(?<=Corp\.))[ ]+(?=(?:In|On|It|Its|The|This)[ ]))""",
    re.VERBOSE,
)
_INTRODUCTION = re.compile(
    r"""(?:(?:In|On|By|As|At|After|Before|During|Since|From|Following|Under|With|Prior|While|When
    |Today|Later|However|Additionally|Currently|Previously|Recently|Last|Earlier|Now|Also|Meanwhile
    |Founded|Established|Based|Headquartered|Born)\b(?:[^,]|,(?=[ ]\d{4})){0,80},[ ]
    |(?:In|By|Since|From)[ ](?:\w+[ ])?\d{4}[ ])?["“]?""",
    re.VERBOSE,
)
_TITLE_TAIL = re.compile(r"\s(?:[-–—|]\s|\().*")
_LOWER_WORD = re.compile(r"\b[a-z]{2,}")
_LONG_LOWER_WORD = re.compile(r"\b(?!with|from|into)[a-z]{4}|\b(?:is|was|has|he|she|it|age)\b")


@dataclass(frozen=True, slots=True)
class WordRun:
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def words(self) -> tuple[str, ...]:
        return words_of(self.text)

    def after(self, count: int) -> "WordRun":
        """Without its first words."""
        rest = "".join(self.text.split(" ", count)[count:])
        return WordRun(rest, self.end - len(rest))


@lru_cache(maxsize=20_000)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(map(folded, name.split()))


@lru_cache(maxsize=20_000)
def core(name: str) -> tuple[str, ...]:
    """A company's words without its article and legal form."""
    words = words_of(name)
    words = words[1:] if words[:1] == ("the",) else words
    while len(words) > 1 and (words[-1] in LEGAL_FORMS or words[-1] == "&"):
        words = words[:-1]
    return words


def runs_in(text: str, offset: int = 0) -> Iterator[WordRun]:
    for match in _RUN.finditer(text):
        run = WordRun(match[0], offset + match.start())
        while run.text and run.words[0] in OPENERS and not run.text[:2].isupper():
            run = run.after(1)
        if len(run.text) > 1:
            yield run


@dataclass(frozen=True)
class ProseSentence:
    text: str
    start: int

    @cached_property
    def runs(self) -> list[WordRun]:
        return list(runs_in(self.text, self.start))

    @cached_property
    def clause(self) -> str:
        """From its subject on: without a dateline or a phrase such as "In 2019,"."""
        text = without_dateline(self.text.lstrip())
        match = _INTRODUCTION.match(text)
        return text[match.end() :] if match else text

    @cached_property
    def subject(self) -> WordRun | None:
        """The name that its main clause starts with."""
        start = self.start + len(self.text) - len(self.clause)
        starts = (start, start + len("The ") * self.clause.lower().startswith("the "))
        return next((run for run in self.runs if run.start in starts), None)


class Prose:
    def __init__(self, page: Page) -> None:
        self.title, self.text = page.title, page.text
        self.opening = opening(page)
        self.heading = _TITLE_TAIL.sub("", page.title[:300]).strip()
        """The title without a site's name or a bracket."""
        self._runs_by_word: dict[str, list[WordRun]] = {}

    def with_word(self, word: str) -> list[WordRun]:
        """The runs that hold a folded word, in order. Headlines capitalise all, so give none."""
        if word not in self._runs_by_word:
            lines = (
                line for text, line in self._lines if word in text and self.is_prose(line.text)
            )
            self._runs_by_word[word] = [r for line in lines for r in line.runs if word in r.words]
        return self._runs_by_word[word]

    @cached_property
    def runs(self) -> list[WordRun]:
        """All of them, in order, but for those of headlines."""
        return [run for _, line in self._lines if self.is_prose(line.text) for run in line.runs]

    @staticmethod
    def is_prose(line: str) -> bool:
        """False for a headline, which capitalises all its words."""
        return _LONG_LOWER_WORD.search(line) is not None

    def uses_in_lower_case(self, word: str) -> bool:
        return word in self._lower_words

    def before(self, run: WordRun, length: int = 40) -> str:
        return self.text[max(0, run.start - length) : run.start]

    def following(self, run: WordRun, length: int = 40) -> str:
        return self.text[run.end : run.end + length]

    def beside(self, run: WordRun, name: str, reach: int) -> tuple[bool, bool]:
        """Whether a run's sentence speaks of ownership next to it, and whether it holds a name."""
        ahead = re.split(r"[.\n]\s", self.before(run, reach))[-1]
        after = re.split(r"[.\n]\s", self.following(run, reach))[0]
        tells_of_owner = bool(OWNS.search(ahead[-45:] + after[:30]))
        return tells_of_owner, " ".join(core(name)) in f"{ahead}\n{after}".casefold()

    def is_whole(self, run: WordRun) -> bool:
        """False where the name may go on, as "Bank" does in "Bank of Tarn"."""
        return not re.match(r" (?:(?:of|for|and) (?:the )?[A-Z]|\d)", self.following(run))

    def sentences_before(self, position: int) -> list[ProseSentence]:
        """Nearest first, so the first is what its own sentence says ahead of the position."""
        start = max(0, position - LOOK_BACK)
        breaks = list(SENTENCE_BREAK.finditer(self.text, start, position + 1))
        starts = [start, *(min(each.end(), position) for each in breaks)]
        ends = [*(each.start() for each in breaks), position]
        sentences = [ProseSentence(self.text[a:b], a) for a, b in zip(starts, ends, strict=True)]
        return sentences[::-1] if start == 0 or not breaks else sentences[:0:-1]

    @cached_property
    def first_sentence(self) -> ProseSentence:
        paragraph = self.opening[0] if self.opening else ""
        dateline = len(paragraph) - len(text := without_dateline(paragraph))
        sentence = SENTENCE_BREAK.split(text[:LOOK_BACK], maxsplit=1)[0]
        return ProseSentence(sentence, self.text.find(paragraph) + dateline)

    @cached_property
    def defines_heading(self) -> bool:
        """Whether the page opens as an encyclopedia's does: "Its Title is a ..."."""
        sentence, words = self.first_sentence, core(self.heading)
        subject = sentence.subject
        if subject is None or not 0 < len(words) <= 6 or TITLES.intersection(words):
            return False
        has_its_ends = {words[0], words[-1]} <= {*words_of(sentence.text), *subject.words}
        is_named = has_its_ends and not set(words).isdisjoint(subject.words)
        is_respelt = "".join(core(subject.text)) == "".join(words)  # Tarn Gull and TarnGull
        is_shortened = words[: len(subject.words)] == subject.words
        return (
            (is_named or is_respelt or is_shortened or sentence.text.startswith(f"{self.heading} "))
            and IS_A.search(sentence.text) is not None
            and not re.search(r"\b(?!of|and|the|for|van|von|de|plc)[a-z]{2}", self.heading)
        )

    @cached_property
    def _lines(self) -> list[tuple[str, ProseSentence]]:
        """Each line after its folded text. Its runs are found only if a word of it is asked for."""
        return [(folded(m[0]), ProseSentence(m[0], m.start())) for m in LINE.finditer(self.text)]

    @cached_property
    def _lower_words(self) -> frozenset[str]:
        return frozenset(_LOWER_WORD.findall(self.text))


prose_of = lru_cache(maxsize=32)(Prose)  # a page's name links and its mentions need the same runs
