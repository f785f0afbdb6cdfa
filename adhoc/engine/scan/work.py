"""What a worker does with a shard."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adhoc.engine import tasks
from adhoc.engine.batches import Answers, ToRead, read_batch
from adhoc.engine.evidence import Extraction, Findings, NewEvidence
from adhoc.engine.scan import score_histogram, scratch_files, shared_addresses
from adhoc.engine.scan.shards import Piece, Shard, part_size, parts_of
from adhoc.extract.registry import check_extractor, extractor_for
from adhoc.model.errors import AdhocError
from adhoc.model.page import Document, Passage, Skipped
from adhoc.pages.corpus import read_file
from adhoc.pages.parts import Part
from adhoc.search.corpus_writer import stamp
from adhoc.store.database import digest as digest_of
from relpredict.features import Floats
from relpredict.model import LinearModel
from relpredict.tokens import tokenize

SCORED_AT_ONCE = 1000  # passages
MOST_LISTED = 1000  # unreadable documents of one shard
SHARDS_KEPT = 3


@dataclass(frozen=True, slots=True)
class Setup:
    """What all jobs of a scan need. It goes to each machine once."""

    corpus: Path
    extraction: Extraction
    models: Mapping[str, LinearModel]


class ScratchPlace(NamedTuple):
    """The names of a scan's scratch folder, and of the file in it that holds its setup."""

    folder: str
    setup: str


@dataclass(frozen=True, slots=True)
class ShardRef:
    """A shard, as a job names it."""

    place: ScratchPlace
    key: int
    pieces: tuple[Piece, ...]
    avoided: Mapping[int, str]
    part_size: int
    shared: str

    @classmethod
    def of(cls, place: ScratchPlace, shard: Shard) -> "ShardRef":
        key = digest_of(shard.key, shard.shared)
        return cls(place, key, shard.pieces, shard.avoided, part_size(shard.file), shard.shared)


@dataclass(frozen=True, slots=True)
class ParsedShard:
    """The arrays have an entry for each passage of each page."""

    pages: list[tasks.SplitPage]
    firsts: NDArray[np.intp]
    """Each page's first entry."""
    digests: NDArray[np.int64]
    characters: NDArray[np.int32]
    places: dict[str, Floats]
    skipped: list[Skipped]
    addresses: str


@dataclass(frozen=True, slots=True)
class RankedShard:
    pages: int
    sizes: dict[str, str]
    skipped: list[Skipped]
    gaps: Counter[str]
    addresses: str
    evidence: NewEvidence
    """What its pages give with no extractor."""


class Band(NamedTuple):
    """The places from `low` up to `high`. This scan has already picked those on up to `top`."""

    low: float
    high: float
    top: float


@dataclass(frozen=True, slots=True)
class ShardAnswers:
    answers: Answers
    evidence: NewEvidence
    pages: int
    """A bit for each page of the shard of which the extractor read a passage."""


def prepare(place: ScratchPlace, setup: Setup) -> Extraction:
    """Readies a process and its machine."""
    if not setup.corpus.exists():
        raise AdhocError(f"there is no {setup.corpus}: every worker needs the corpus at that path")
    scratch_files.save(*place, setup)
    for name in {
        extractor_for(r, setup.extraction.extractor) for r in setup.extraction.relations.values()
    }:
        check_extractor(name)
    return _extraction(place)


@lru_cache(maxsize=1)
def _setup(place: ScratchPlace) -> Setup:
    setup: Setup | None = scratch_files.load(*place)
    if setup is None:
        raise AdhocError("the scan's files were removed from the cache folder while it ran")
    return setup


@lru_cache(maxsize=1)
def _extraction(place: ScratchPlace) -> Extraction:
    return _setup(place).extraction.loaded()


@lru_cache(maxsize=4)
def _parts_now(file: str, listed: tuple[int, ...], size: int) -> frozenset[Part]:
    """Of a file that has changed since it had the stamp `listed`."""
    return frozenset(parts_of(file, size))


def _is_rewritten(shard: ShardRef) -> bool:
    """Whether its file, if it is a part of one, no longer has that part."""
    file, listed, part = shard.pieces[0]
    if not part.digest or stamp(Path(file)) == listed or not Path(file).exists():
        return False
    return part not in _parts_now(file, tuple(listed), shard.part_size)


def _documents(shard: ShardRef) -> Iterator[Document | Skipped]:
    for file, listed, part in shard.pieces:
        # One that is shorter and newer was rewritten, and the scanner goes over it again.
        now = stamp(Path(file))
        if now[0] < listed[0] and now[1:2] <= listed[1:2] and not Path(file).is_dir():
            raise AdhocError(f"{file} is missing, or shorter than when the scan began")
        yield from read_file(Path(file), _setup(shard.place).corpus, part)


_probed: dict[int, list[Document | Skipped]] = {}


def _to_probe(shard: ShardRef) -> list[Document | Skipped]:
    if shard.key not in _probed:
        _probed.clear()
        _probed[shard.key] = list(_documents(shard))
    return _probed[shard.key]


def count(shard: ShardRef) -> int:
    return len(_to_probe(shard))


def probe(numbers: Sequence[int], shard: ShardRef) -> list[None]:
    """Parses some documents, to see whether they cost their process."""
    for number in numbers:
        tasks.page_of(_to_probe(shard)[number], rough=False)
    return []


def _parse(shard: ShardRef) -> ParsedShard:
    pages, skipped, urls = [], [], []
    shared = shared_addresses.SharedAddresses(shard.shared)
    passages: list[Passage] = []
    for number, item in enumerate(_documents(shard)):
        if isinstance(item, Document):
            urls.append(item.url)
            item = item.told_apart() if item.url in shared else item
        reason = shard.avoided.get(number)
        page = Skipped(item.url, reason) if reason else tasks.page_of(item, rough=False)
        if isinstance(page, Skipped):
            skipped.append(page)
            continue
        split, own = tasks.split_page(page)
        if own:
            pages.append(split)
            passages += own
        else:
            skipped.append(Skipped(item.url, "no text"))
    if (unlisted := len(skipped) - MOST_LISTED) > 1:
        last = Skipped(skipped[-1].url, f"{skipped[-1].reason} (and {unlisted - 1:,} before it)")
        skipped[MOST_LISTED:] = [last]
    digests = np.concatenate([np.zeros(0, np.int64), *(page.digests for page in pages)])
    chances = _chances(_setup(shard.place).models, passages)
    return ParsedShard(
        pages,
        np.cumsum([0, *map(len, pages)]),
        digests,
        np.array([len(passage.sentence) for passage in passages], np.int32),
        {name: score_histogram.places_of(own, digests) for name, own in chances.items()},
        skipped,
        shared_addresses.packed(urls),
    )


def _chances(models: Mapping[str, LinearModel], passages: Sequence[Passage]) -> dict[str, Floats]:
    chances = {name: np.empty(len(passages)) for name in models}
    for first in range(0, len(passages), SCORED_AT_ONCE):
        step = slice(first, first + SCORED_AT_ONCE)
        tokens = tokenize(passages[step])
        for name, model in models.items():
            chances[name][step] = model.chances(model.featurizer.transform(tokens))
    return chances


_recent: dict[tuple[ScratchPlace, int], ParsedShard] = {}


def _parsed(shard: ShardRef) -> ParsedShard:
    """A shard is parsed again only by a machine that takes it over from another."""
    key, name = (shard.place, shard.key), f"{shard.place.setup}{shard.key:+x}"
    parsed = _recent.pop(key, None) or scratch_files.load(shard.place.folder, name)
    if parsed is None:
        scratch_files.save(shard.place.folder, name, parsed := _parse(shard))
    if len(_recent) >= SHARDS_KEPT:
        del _recent[next(iter(_recent))]
    _recent[key] = parsed
    return parsed


def rank(shard: ShardRef) -> RankedShard | None:
    """None if the shard is no longer in its file."""
    if _is_rewritten(shard):
        return None
    parsed, extraction, evidence = _parsed(shard), _extraction(shard.place), NewEvidence()
    for split in parsed.pages:
        evidence.add(extraction.stated_on(split.page))
        evidence.add(extraction.seen(split))
    sizes = {
        name: score_histogram.pack(own, parsed.characters) for name, own in parsed.places.items()
    }
    gaps = Counter(gap for split in parsed.pages for gap in split.page.gaps)
    return RankedShard(len(parsed.pages), sizes, parsed.skipped, gaps, parsed.addresses, evidence)


def pick(
    shard: ShardRef, bands: Mapping[str, Band], together: frozenset[str]
) -> dict[str, list[int]]:
    """By relation, the digests of the passages to read for it, each once.

    A passage in the band of one of the relations that are read `together` is read for all of them.
    """
    parsed = _parsed(shard)

    def between(name: str, low: float, high: float) -> NDArray[np.bool_]:
        return (low <= parsed.places[name]) & (parsed.places[name] < high)

    chosen = {name: between(name, band.low, band.high) for name, band in bands.items()}
    if shared := together & bands.keys():
        earlier = np.any([between(n, bands[n].high, bands[n].top) for n in shared], axis=0)
        chosen |= dict.fromkeys(together, np.any([chosen[n] for n in shared], axis=0) & ~earlier)
    return {name: list(dict.fromkeys(parsed.digests[own].tolist())) for name, own in chosen.items()}


def read(
    wanted: Sequence[tuple[int, Sequence[str]]], shard: ShardRef, known: Findings
) -> list[ShardAnswers]:
    """Reads passages, given by digest, for those of their relations that are not `known`."""
    extraction, parsed, relations = _extraction(shard.place), _parsed(shard), dict(wanted)
    entries = np.flatnonzero(np.isin(parsed.digests, list(relations)))
    numbers = parsed.firsts.searchsorted(entries, "right") - 1
    rows: defaultdict[int, list[int]] = defaultdict(list)
    batch = {}
    for entry, number in zip(entries.tolist(), numbers.tolist(), strict=True):
        rows[number].append(row := entry - int(parsed.firsts[number]))
        digest = int(parsed.digests[entry])
        if unread := [name for name in relations[digest] if digest not in known[name]]:
            batch[digest] = ToRead(parsed.pages[number].passage(row), unread)
    answers = read_batch(batch, extraction)
    findings = {name: {**own, **answers.findings.get(name, {})} for name, own in known.items()}
    evidence, digests, pages = extraction.readings(answers.findings), answers.digests, 0
    for number, own in rows.items():
        split = parsed.pages[number]
        evidence.add(extraction.found_on(split, own, findings))
        pages |= (not digests.isdisjoint(split.digests[own].tolist())) << number
    return [ShardAnswers(answers, evidence, pages)]
