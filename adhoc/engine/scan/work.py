"""What a worker does with a shard. The writer never sees a page's text, only quotes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adhoc.engine import tasks
from adhoc.engine.scan import score_histogram, scratch_files
from adhoc.engine.scan.shards import Piece
from adhoc.extract.mentions import mentions_on
from adhoc.extract.patterns.extractor import require_patterns, version_with
from adhoc.extract.registry import PATTERNS, check_extractor, extractor_for
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Finding, Mention
from adhoc.model.page import Document, Page, Passage, Skipped
from adhoc.model.relation import Relation
from adhoc.pages.corpus import read_file
from adhoc.search.corpus_writer import stamp
from relpredict.features import Floats
from relpredict.model import LinearModel
from relpredict.tokens import tokenize

SCORED_AT_ONCE = 1000  # passages
MOST_LISTED = 1000  # unreadable documents of one shard


@dataclass(frozen=True, slots=True)
class Brief:
    """What all jobs of a scan need. It goes to each machine once."""

    corpus: Path
    extractor: str
    relations: Mapping[str, Relation]
    models: Mapping[str, LinearModel]


class Address(NamedTuple):
    spool: str
    brief: str


@dataclass(frozen=True, slots=True)
class Source:
    """A shard, as a job names it."""

    address: Address
    key: int
    pieces: tuple[Piece, ...]
    avoided: Mapping[int, str]


@dataclass(frozen=True, slots=True)
class Parsed:
    """The arrays have an entry for each passage of each page."""

    pages: list[Page]
    bounds: list[NDArray[np.int32]]
    firsts: NDArray[np.intp]
    """Each page's first entry."""
    digests: NDArray[np.int64]
    characters: NDArray[np.int32]
    places: dict[str, Floats]
    skipped: list[Skipped]


@dataclass(frozen=True, slots=True)
class Ranked:
    pages: int
    sizes: dict[str, str]
    skipped: list[Skipped]


@dataclass(frozen=True, slots=True)
class Read:
    findings: dict[int, list[Finding]]
    """By digest, for the passages that the extractor read now."""
    mentions: list[Mention]
    pages: int
    """A bit for each page of the shard that those passages are on."""
    failed: int
    dropped: int
    seconds: float


def versions(brief: Brief) -> dict[str, str]:
    """By relation, what its readings are cached by."""

    def version(relation: Relation) -> str:
        if extractor_for(relation, brief.extractor) == PATTERNS:
            require_patterns(relation)
            return version_with(relation)
        check_extractor(brief.extractor)
        return tasks.extractor_version(brief.extractor)

    return {name: version(relation) for name, relation in brief.relations.items()}


def greet(address: Address, brief: Brief) -> dict[str, str]:
    """Readies a machine, and gives its extractors' versions."""
    if not brief.corpus.exists():
        raise AdhocError(f"there is no {brief.corpus}: every worker needs the corpus at that path")
    scratch_files.save(*address, brief)
    return versions(brief)


@lru_cache(maxsize=1)
def _brief(address: Address) -> Brief:
    brief: Brief | None = scratch_files.load(*address)
    if brief is None:
        raise AdhocError("the scan's files were removed from the cache folder while it ran")
    return brief


def _documents(source: Source) -> Iterator[Document | Skipped]:
    for file, listed, part in source.pieces:
        # One that has grown is taken up by the next scan.
        if stamp(Path(file))[0] < listed[0] and not Path(file).is_dir():
            raise AdhocError(f"{file} is missing, or shorter than when the scan began")
        yield from read_file(Path(file), _brief(source.address).corpus, part)


_suspect: dict[int, list[Document | Skipped]] = {}


def _suspects(source: Source) -> list[Document | Skipped]:
    if source.key not in _suspect:
        _suspect.clear()
        _suspect[source.key] = list(_documents(source))
    return _suspect[source.key]


def count(source: Source) -> int:
    return len(_suspects(source))


def probe(source: Source, number: int) -> None:
    """Parses one document alone, to see whether it costs its process."""
    if isinstance(item := _suspects(source)[number], Document):
        tasks.page_of(item, rough=False)


def _pages(source: Source) -> Iterator[tuple[Page, list[Passage]] | Skipped]:
    from adhoc.pages.passages import split

    for number, item in enumerate(_documents(source)):
        if number in source.avoided:
            yield Skipped(item.url, source.avoided[number])
        elif isinstance(item, Skipped):
            yield item
        elif isinstance(page := tasks.page_of(item, rough=False), Skipped):
            yield page
        else:
            yield (page, passages) if (passages := split(page)) else Skipped(item.url, "no text")


def _parse(source: Source) -> Parsed:
    pages, bounds, skipped = [], [], []
    passages: list[Passage] = []
    for item in _pages(source):
        if isinstance(item, Skipped):
            skipped.append(item)
        else:
            pages.append(item[0])
            bounds.append(tasks.bounds_of(item[1]))
            passages += item[1]
    if (unlisted := len(skipped) - MOST_LISTED) > 1:
        last = Skipped(skipped[-1].url, f"{skipped[-1].reason} (and {unlisted - 1:,} before it)")
        skipped[MOST_LISTED:] = [last]
    digests = np.array([passage.digest for passage in passages], np.int64)
    chances = _chances(_brief(source.address).models, passages)
    return Parsed(
        pages,
        bounds,
        np.cumsum([0, *map(len, bounds)]),
        digests,
        np.array([len(passage.sentence) for passage in passages], np.int32),
        {name: score_histogram.places_of(own, digests) for name, own in chances.items()},
        skipped,
    )


def _chances(models: Mapping[str, LinearModel], passages: Sequence[Passage]) -> dict[str, Floats]:
    chances = {name: np.empty(len(passages)) for name in models}
    for first in range(0, len(passages), SCORED_AT_ONCE):
        step = slice(first, first + SCORED_AT_ONCE)
        tokens = tokenize(passages[step])
        for name, model in models.items():
            chances[name][step] = model.chances(model.featurizer.transform(tokens))
    return chances


_recent: dict[tuple[Address, int], Parsed] = {}


def _parsed(source: Source) -> Parsed:
    """A shard is parsed again only by a machine that takes it over from another."""
    key, name = (source.address, source.key), f"{source.address.brief}{source.key:+x}"
    parsed = _recent.pop(key, None) or scratch_files.load(source.address.spool, name)
    if parsed is None:
        scratch_files.save(source.address.spool, name, parsed := _parse(source))
    if len(_recent) > 2:
        del _recent[next(iter(_recent))]
    _recent[key] = parsed
    return parsed


def rank(source: Source) -> Ranked:
    parsed = _parsed(source)
    sizes = {
        name: score_histogram.pack(own, parsed.characters) for name, own in parsed.places.items()
    }
    return Ranked(len(parsed.pages), sizes, parsed.skipped)


def pick(source: Source, relation: str, low: float, high: float) -> list[int]:
    """Of the passages with places from `low` up to `high`, each text once."""
    parsed = _parsed(source)
    own = parsed.places[relation]
    digests = parsed.digests[(low <= own) & (own < high)]
    return list(dict.fromkeys(digests.tolist()))


def read(
    source: Source, name: str, digests: Sequence[int], known: Mapping[int, Sequence[Finding]]
) -> Read:
    """The passages' mentions. The extractor reads those whose findings are not `known`."""
    brief, parsed = _brief(source.address), _parsed(source)
    relation = brief.relations[name]
    rows = np.flatnonzero(np.isin(parsed.digests, digests))
    numbers = parsed.firsts.searchsorted(rows, "right") - 1
    chosen = [
        (digest, n, tasks.passage_at(parsed.pages[n], parsed.bounds[n], row - parsed.firsts[n]))
        for digest, n, row in zip(
            parsed.digests[rows].tolist(), numbers.tolist(), rows, strict=True
        )
    ]
    fresh = {digest: passage for digest, _, passage in chosen if digest not in known}
    findings, dropped, seconds = {}, 0, 0.0
    if fresh:
        readings, seconds = tasks.read(brief.extractor, relation, list(fresh.values()))
        answers = zip(fresh, readings.findings, strict=True)
        findings = {digest: found for digest, found in answers if found is not None}
        dropped = readings.dropped
    mentions = [
        mention
        for digest, number, passage in chosen
        if (found := findings.get(digest) or known.get(digest))
        for mention in mentions_on(parsed.pages[number], relation, [(passage, found)])
    ]
    pages = sum({1 << number for digest, number, _ in chosen if digest in findings})
    return Read(findings, mentions, pages, len(fresh) - len(findings), dropped, seconds)
