"""A corpus in shards: a few small files, or one part of a large one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from adhoc.pages.corpus import COLLECTIONS, kind_of
from adhoc.pages.parts import Part, cut_file
from adhoc.search.corpus_writer import Stamp
from adhoc.store.database import digest

SHARD_TEXT = 1_000_000  # bytes
MOST_FILES = 200
GZIP_RATIO = 4
_BYTES_PER_TEXT = {
    **dict.fromkeys([".warc", ".html", ".htm", ".xhtml", ".pptx", ".eml", ".zip"], 8),
    **dict.fromkeys([".pdf", ".docx", ".xlsx"], 2),
}

Stamps = Mapping[str, Stamp]
"""By the file's path."""


class Piece(NamedTuple):
    file: str
    stamp: Stamp
    part: Part = Part()


@dataclass(slots=True)
class Depth:
    """How far a shard has been read for one relation."""

    ranking: int
    """Stands for the predictor, the relation's definition and the extractor."""
    sizes: str
    """The characters at each level, packed."""
    cut: float
    """The passages with a place from here up have been read."""
    share: float = 0.0
    """Of the corpus, as it was when that cut was chosen."""


@dataclass(eq=False, slots=True)
class Shard:
    pieces: tuple[Piece, ...]
    weight: float
    """Its part of the files' bytes."""
    avoided: dict[int, str] = field(default_factory=dict)
    """By their number, the documents that crash or stall a parser, and which of the two."""
    host: str = ""
    """The machine that has its parsed pages."""
    pages: int = 0
    gaps: dict[str, int] = field(default_factory=dict)
    """What could not be read within its pages."""
    addresses: str = ""
    """The digests of its documents' addresses, packed. Those made from a path are left out."""
    shared: str = ""
    """Those of them that several documents of the corpus have, packed."""
    depths: dict[str, Depth] = field(default_factory=dict)
    key: int = field(init=False)

    def __post_init__(self) -> None:
        # A part is known by its content, so that adding to a file leaves the earlier ones be.
        self.key = digest([(file, part, part.digest or stamp) for file, stamp, part in self.pieces])

    @property
    def file(self) -> str:
        """Its first."""
        return self.pieces[0].file

    def state(self) -> list[Any]:
        # In hexadecimal, as a file's name need not be valid Unicode.
        pieces = [(p.file.encode(errors="surrogateescape").hex(), *p[1:]) for p in self.pieces]
        later = self.gaps, self.addresses, self.shared
        return [pieces, self.weight, list(self.avoided.items()), self.host, self.pages, *later]

    @classmethod
    def from_state(cls, state: list[Any]) -> "Shard":
        stored, weight, avoided, host, pages, *later = state  # older databases have fewer
        pieces = tuple(
            Piece(bytes.fromhex(file).decode(errors="surrogateescape"), stamp, Part(*part))
            for file, stamp, part in stored
        )
        return cls(pieces, weight, dict(avoided), host, pages, *later)

    def ranking(self, of_corpus: int) -> int:
        """Its depths no longer hold once its documents' addresses change."""
        return digest(of_corpus, self.shared) if self.shared else of_corpus

    def is_current(self, stamps: Stamps) -> bool:
        return all(stamps.get(piece.file) == piece.stamp for piece in self.pieces)


def bytes_per_text(file: str) -> int:
    return _BYTES_PER_TEXT.get(kind_of(Path(file)), 1)


def text_in(file: str, stamp: Stamp) -> float:
    """A guess, in bytes."""
    return stamp[0] * (GZIP_RATIO if file.lower().endswith(".gz") else 1) / bytes_per_text(file)


def needs_cutting(file: str, stamp: Stamp) -> bool:
    return kind_of(Path(file)) in COLLECTIONS and text_in(file, stamp) > SHARD_TEXT


def part_size(file: str) -> int:
    return SHARD_TEXT * bytes_per_text(file)


def parts_of(file: str, size: int) -> list[Part]:
    return cut_file(Path(file), kind_of(Path(file)) == ".warc", size)


def of_parts(file: str, stamp: Stamp, parts: Sequence[Part]) -> list[Shard]:
    return [Shard((Piece(file, stamp, part),), stamp[0] / len(parts)) for part in parts]


def of_small_files(files: Iterable[tuple[str, Stamp]]) -> Iterator[Shard]:
    def shard() -> Shard:
        return Shard(tuple(pieces), sum(piece.stamp[0] for piece in pieces))

    pieces: list[Piece] = []
    filled = 0.0
    for file, stamp in files:
        text = text_in(file, stamp)
        if pieces and (filled + text > SHARD_TEXT or len(pieces) == MOST_FILES):
            yield shard()
            pieces, filled = [], 0.0
        pieces.append(Piece(file, stamp))
        filled += text
    if pieces:
        yield shard()
