"""Loads every source of labels as passages with the facts that their sentence completes."""

import gzip
import json
import re
import zlib
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Any

from adhoc.model.page import Page, Passage, is_reserved
from adhoc.model.relation import ColumnType, Relation
from adhoc.pages.passages import split
from adhoc.session.session import builtin_relations, relations_in
from adhoc.values.words import stems
from training import articles
from training.blocks import blocks_in, lines_of, named_values
from training.places import occurrences

HERE = Path(__file__).parent
DOUBTFUL_ROUND = 4
"""Of labelling. Its passages are those that the model of the rounds before was least sure of."""
CONTEXT_ROUND = 5
"""Labelled with the earlier sentences in view, and with follow-ups, tense and scope."""
QUERY_ROUND = 6
"""Like that one, on all that the proposer passes of whole pages: what a query reads. For tuning."""
CORRECTION_ROUND = 8
"""The reader's answers on the kinds of passage that it misread in tables, corrected."""
ARTICLE_ROUND = 9
"""Invented business news, in which every sentence is labelled."""
FLAGS = ("optional", "follow_up")

REFERENCE = re.compile(r"\b(?:the (?:company|firm|group)|we|our|its?|s?he|his|her)\b", re.I)

_YEARS = r"\d{4}s? ?[–-] ?(?:\d{2,4}s?|[Pp]resent)"
_DATED_HEADING = re.compile(rf"^(?:{_YEARS}: [^\n.]{{8,70}}|[^\n.]{{8,70}} \({_YEARS}\))$", re.M)

Row = dict[str, Any]


class Part(StrEnum):
    TRAIN = auto()
    TUNE = auto()  # calibration and thresholds
    TEST = auto()


@dataclass(frozen=True)
class Fact:
    spellings: Mapping[str, Sequence[str]]
    optional: bool = False
    follow_up: bool = False
    """The sentence tells more of a fact whose keys an earlier one gives."""


@dataclass(frozen=True)
class Labelled:
    relation: Relation
    passage: Passage
    facts: Sequence[Fact]
    source: str
    part: Part = Part.TRAIN
    round: int = 1
    unlabelled: frozenset[str] = frozenset()
    """Details that this source does not label, so that a missing one teaches nothing."""
    only: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Set where just one kind of fact is labelled, such as headquarters."""
    place: tuple[Row, int, int] | None = None
    """Its document in the corpus, and where its sentence starts and ends."""


def invented_relations() -> dict[str, Relation]:
    return relations_in((HERE / "invented" / "relations.sql").read_text(encoding="utf-8"))


def read_rows(file: Path) -> list[Row]:
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def file_of(relation: str) -> Path:
    return HERE / "labels" / f"{relation}.jsonl"


@cache
def _corpus(data: Path) -> tuple[list[Row], set[str]]:
    """The pages, and apart from them the addresses of those on the answer keys' companies."""
    key_pages = set((HERE / "key_pages.txt").read_text().split())
    rows = [row for file in sorted((data / "corpus").iterdir()) for row in read_rows(file)]
    left_out = {row["url"] for row in rows if row["id"] in key_pages}
    return [row for row in rows if row["id"] not in key_pages], left_out


def key_addresses(data: Path) -> set[str]:
    return _corpus(data)[1]


def corpus_rows(data: Path) -> list[Row]:
    return _corpus(data)[0]


def part_of(row: Row) -> Part:
    """Splits by page. The reserved fifth is for testing, and a tenth of the rest for tuning."""
    page = row.get("url") or row["id"].split(":")[0]
    if is_reserved(page):
        return Part.TEST
    return Part.TUNE if zlib.crc32(page.encode()) % 10 == 0 else Part.TRAIN


def load(data: Path) -> list[Labelled]:
    relations = builtin_relations() | invented_relations()
    documents = {row["id"]: row for row in corpus_rows(data)}
    public = [
        (source, row)
        for source in ("model-labelled", "knowledgenet")
        for file in sorted((data / "labels" / source).iterdir())
        for row in read_rows(file)
        if row.get("url") not in key_addresses(data) or part_of(row) is Part.TEST
    ]
    return [
        *(each for source, row in public for each in _by_sentence(relations, row, source)),
        *_ours(relations, documents),
        *_invented(relations),
        *_in_articles(relations),
    ]


def headings(data: Path) -> list[Labelled]:
    """Section headings that list years and names. They state no deal, so need no labeller."""
    relation = builtin_relations()["acquisition"]
    return [
        Labelled(relation, Passage(row["title"], "", heading), [], "ours", round=CONTEXT_ROUND)
        for row in corpus_rows(data)
        if part_of(row) is Part.TRAIN
        for heading in _DATED_HEADING.findall(row["text"])
    ]


def _ours(relations: Mapping[str, Relation], documents: Mapping[str, Row]) -> Iterator[Labelled]:
    for file in sorted((HERE / "labels").iterdir()):
        for row in read_rows(file):
            document = documents[row["doc"]]
            title, text, (start, end) = document["title"], document["text"], row["sentence"]
            if row["round"] < CONTEXT_ROUND:
                passage = Passage(title, text[slice(*row["before"])], text[start:end])
                source = passage.text
            else:
                passage, source = passage_within(document, start, end), f"{title}\n{text}"
            facts = [_from_offsets(fact, source) for fact in row["facts"]]
            part = part_of(document)
            place = document, start, end
            yield Labelled(
                relations[file.stem], passage, facts, "ours", part, row["round"], place=place
            )


def passages_of(document: Row) -> list[Passage]:
    if "passages" not in document:
        document["passages"] = split(Page("", document["title"], document["text"]))
    passages: list[Passage] = document["passages"]
    return passages


def passage_within(document: Row, start: int, end: int) -> Passage:
    """With all the context that its page gives."""
    own = passages_of(document)
    holding = own[max(bisect(own, start, key=lambda each: each.start) - 1, 0)]
    return replace(holding, sentence=document["text"][start:end])


def _from_offsets(fact: Row, text: str) -> Fact:
    spellings = {
        column: [value] if isinstance(value, str) else [text[a:b] for a, b in value]
        for column, value in fact.items()
        if column not in FLAGS
    }
    return Fact(spellings, *(flag in fact for flag in FLAGS))


def _invented(relations: Mapping[str, Relation]) -> Iterator[Labelled]:
    for file in sorted((HERE / "invented").glob("*.txt")):
        yield from (_written(relations[file.stem], block, "invented") for block in blocks_in(file))
    for folder, number in {"in_context": CONTEXT_ROUND, "corrections": CORRECTION_ROUND}.items():
        for file in sorted((HERE / folder).glob("*.txt")):
            yield from (_in_context(relations[file.stem], each, number) for each in blocks_in(file))
    for file in sorted((HERE / "varied").glob("*.txt")):
        yield from varied(file)


def _in_articles(relations: Mapping[str, Relation]) -> Iterator[Labelled]:
    files = sorted((HERE / "news").glob("*.txt"))
    for article in (article for file in files for article in articles.articles_in(file)):
        document = {"title": article.title, "text": article.text}
        part = Part.TRAIN if zlib.crc32(article.title.encode()) % 16 else Part.TUNE
        for sentence in article.sentences:
            passage = passage_within(document, sentence.start, sentence.start + len(sentence.text))
            for name in articles.RELATIONS:
                facts = [
                    Fact(
                        {c: article.spellings(sentence, fact, c) for c in fact if c not in FLAGS},
                        "optional" in fact,
                    )
                    for relation, fact in sentence.facts
                    if relation == name
                ]
                yield Labelled(relations[name], passage, facts, "news", part, ARTICLE_ROUND)


def varied(file: Path) -> Iterator[Labelled]:
    """A file of many relations, each declared before its passages. An eighth stay unseen."""
    for block in blocks_in(file):
        if block.startswith("CREATE RELATION"):
            [relation] = relations_in(block).values()
        else:
            part = Part.TRAIN if zlib.crc32(relation.name.encode()) % 8 else Part.TUNE
            yield replace(_written(relation, block, "varied"), part=part)


def _written(relation: Relation, block: str, source: str) -> Labelled:
    """Lines for the title (T), the sentence before (B), the sentence (S) and each fact (F)."""
    columns = [column.name for column in relation.columns if column.question]
    lines = lines_of(block)
    facts = [
        Fact(
            {
                column: [each.strip().removeprefix("@") for each in value.split(" ~ ")]
                for column, value in zip(columns, line.split("|"), strict=False)
                if value.strip()
            }
        )
        for kind, line in lines
        if kind == "F"
    ]
    text = dict(lines)
    passage = Passage(text.get("T", ""), text.get("B", ""), text["S"])
    return Labelled(relation, passage, facts, source, round=2)


def _in_context(relation: Relation, block: str, number: int) -> Labelled:
    """As `_written`, with a heading (H), several earlier sentences, and `name=value` in facts."""
    lines = lines_of(block)
    text = dict(lines)
    *earlier, before = [line for kind, line in lines if kind in "HB"] or [""]
    passage = Passage(text.get("T", ""), before, text["S"], 0, text.get("H", ""), tuple(earlier))
    facts = [
        _from_offsets(named_values(line.split("|")), "") for kind, line in lines if kind == "F"
    ]
    part = Part.TRAIN if zlib.crc32(passage.sentence.encode()) % 12 else Part.TUNE
    return Labelled(relation, passage, facts, "invented", part, number)


def _by_sentence(relations: Mapping[str, Relation], row: Row, source: str) -> Iterator[Labelled]:
    """Gives each fact of a labelled text to the sentence that shows the most of it."""
    relation = relations[row["relation"]]
    passages = split(Page("", row["title"], row["text"]))
    facts: list[list[Fact]] = [[] for _ in passages]
    for labelled in row["facts"]:
        spellings = {column: value for column, value in labelled.items() if column != "optional"}
        if row.get("only", {}).keys() == {"location_type"}:
            spellings |= {**row["only"], "location": _whole_place(spellings["location"], row)}
        shown = [_share_shown(relation, spellings, passage) for passage in passages]
        best = max(range(len(shown)), key=lambda i: (shown[i], i))
        for i, share in enumerate(shown):
            if i == best or share >= shown[best] - 0.5:
                facts[i].append(Fact(spellings, optional=i != best or "optional" in labelled))
    unlabelled = frozenset(
        {column.name for column in relation.details} - {"location_type", "relation_type"}
        if source == "knowledgenet"
        else {"gender", "unit"}
    )
    for passage, own in zip(passages, facts, strict=True):
        yield Labelled(
            relation, passage, own, source, part_of(row), 1, unlabelled, row.get("only", {})
        )


def _whole_place(spellings: list[str], row: Row) -> list[str]:
    """KnowledgeNet labels a city and its state as two facts, where we want one."""
    part = "|".join(re.escape(each) for fact in row["facts"] for each in fact["location"])
    wholes = re.findall(f"(?:{part})(?:, (?:{part}))+", row["text"])
    return [whole for whole in wholes if spellings[0] in whole.split(", ")] or spellings


def _share_shown(relation: Relation, spellings: Mapping[str, list[str]], passage: Passage) -> float:
    def holds(text: str, column: str) -> bool:
        return any(occurrences(spelling, text) for spelling in spellings.get(column, ()))

    if not all(holds(passage.text, key.name) for key in relation.keys):
        return -9.0
    words = set(stems(passage.sentence))
    has_keyword = any(max(stems(keyword), key=len) in words for keyword in relation.keywords)
    return 1.25 * has_keyword + sum(
        (1.5 if column in relation.keys[1:] else 1.0) * holds(passage.sentence, column.name)
        for column in relation.columns
        if column.type is not ColumnType.ENUM
    )


def is_unnamed(fact: Fact) -> bool:
    """Whether a key is only "the company" or a pronoun, which the rest of the page must resolve."""
    return any(all(map(REFERENCE.fullmatch, own)) for own in fact.spellings.values() if own)


def turned(relation: Relation, spellings: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """A symmetric fact the other way round."""
    first, second = (key.name for key in relation.keys[:2])
    other = {**spellings, first: spellings.get(second, ()), second: spellings.get(first, ())}
    for column in relation.details:
        swaps = {a: b for pair in column.inverse for a, b in (pair, pair[::-1])}
        if swaps and column.name in other:
            other[column.name] = [swaps.get(value, value) for value in other[column.name]]
    return other
