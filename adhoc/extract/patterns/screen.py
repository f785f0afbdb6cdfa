"""What a match must pass besides its pattern. LEARN RELATION works it out, and it is stored."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

from adhoc.extract.patterns.arguments import LONGEST_NAME, Form, form_of, key_of
from adhoc.extract.patterns.name_types import TypeClaim
from adhoc.extract.patterns.sorts import LISTED, Sort, sort_of
from adhoc.model.page import Passage
from adhoc.model.patterns import Pattern, is_telling
from adhoc.model.relation import ColumnType, Relation

Pair = tuple[str, str]
Placed = tuple[Pair, Pattern]
"""A match's spellings and context."""

_WORD = re.compile(r"\b[a-z]{3,}")
_PROSE = re.compile(r"\b(?!with|from|into)[a-z]{4}|\b(?:is|was|has|are)\b|\.$")
_PREPOSITIONS = (("of",), ("by",), ("with",), ("from",), ("to",))
_SHAPES = str.maketrans("0123456789", "9" * 10)


@dataclass(frozen=True)
class Screen:
    """All that is in pairs is by the relation's two keys. As it starts, it lets all pass."""

    forms: tuple[Form, Form]
    sorts: tuple[tuple[Sort, ...], tuple[Sort, ...]] = ((), ())
    most_words: tuple[int, int] = (LONGEST_NAME, LONGEST_NAME)
    known: tuple[str, ...] = ()
    """Names of several words, for the matcher."""
    vague: tuple[str, ...] = ()
    """The patterns that count only with an anchor, and in a sentence that the SVM takes."""
    anchor: int = 1
    """The side whose values have many partners, as a country has."""
    anchors: tuple[str, ...] | None = None
    """The keys of its trusted values; None for any."""
    barred: tuple[str, ...] = ()
    """The keys of the other side's names that go with too many partners to be one's own."""
    weights: Mapping[str, float] = field(default_factory=dict)
    bias: float = 0.0
    checked: tuple[int, ...] = ()
    """The sides whose names must have their column's type, by the proposer."""
    given: tuple[str, ...] = ()
    """The keys of the seeds' names on those sides, which need no check."""

    @classmethod
    def of(cls, relation: Relation) -> "Screen":
        if not relation.screen:
            first, second = relation.keys
            return cls((form_of(first.type), form_of(second.type)))
        data = json.loads(relation.screen)
        one, other = map(Form, data.pop("forms"))
        return cls((one, other), **data)

    def to_json(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    def takes(self, side: int, spelling: str) -> bool:
        sorts = self.sorts[side]
        fits = spelling.count(" ") < self.most_words[side]
        return fits and (not sorts or sort_of(spelling) in sorts)

    def has_types(self, spellings: Pair) -> bool:
        sides = self.anchor, 1 - self.anchor  # the anchor refuses most
        return all(self.takes(side, spellings[side]) for side in sides)

    @property
    def tells_sides_apart(self) -> bool:
        """Whether a value of one side is refused on the other, given that their types differ."""
        is_number = not {Form.YEAR, Form.NUMBER}.isdisjoint(self.forms)
        return is_number or len(self.checked) == 2 or any(each in LISTED for each in self.sorts)

    def claims(
        self, types: Sequence[ColumnType], spellings: Pair, passage: Passage
    ) -> list[TypeClaim]:
        """What the proposer must confirm of a match."""
        return [
            TypeClaim.of(types[side], spellings[side], passage)
            for side in self.checked
            if key_of(types[side], spellings[side]) not in self._given
        ]

    def is_delimited(self, spellings: Pair, context: Pattern, passage: Passage) -> bool:
        """False where capitals do not show the ends of the names, or the last only leads on."""
        if not any(self.sorts):
            return True
        after = context.right
        leads_on = after[0] == "'s" or (after[0] == "-" and is_telling(after[-1]))  # "Oslo-based"
        leads_on |= len(self.checked) == 2 and _is_part_of_a_phrase(spellings, context, passage)
        is_headline = passage.sentence.count(" ") > 4 and not _PROSE.search(passage.sentence)
        return not (leads_on or is_headline)

    def is_chained(self, spellings: Pair, context: Pattern, matches: Iterable[Placed]) -> bool:
        """Whether a name plays both parts among a sentence's matches, as in a list."""
        return any(
            other[self.anchor] == spellings[1 - self.anchor]
            and (theirs.middle, theirs.turned) == (context.middle, context.turned)
            for other, theirs in matches
        )

    def is_anchored(self, keys: Pair) -> bool:
        return self._anchors is None or keys[self.anchor] in self._anchors

    def is_barred(self, keys: Pair) -> bool:
        return keys[1 - self.anchor] in self._barred

    @cached_property
    def _anchors(self) -> frozenset[str] | None:
        return None if self.anchors is None else frozenset(self.anchors)

    @cached_property
    def _given(self) -> frozenset[str]:
        return frozenset(self.given)

    @cached_property
    def _barred(self) -> frozenset[str]:
        return frozenset(self.barred)

    def margin(self, traits: set[str]) -> float:
        """The SVM takes a sentence from 0 up."""
        weights = self.weights
        total = sum([weights[trait] for trait in traits if trait in weights])
        return total / float(len(traits) ** 0.5) + self.bias


def _is_part_of_a_phrase(spellings: Pair, context: Pattern, passage: Passage) -> bool:
    """Whether a name is a piece of a longer one, the first says where, or the last describes."""
    first, last = map(re.escape, spellings[::-1] if context.turned else spellings)
    longer_names = (
        rf"[A-Z]\w+(?: and|['’]s) {first}",  # "Hale and Rook"
        rf"{first}(?: [A-Z]\w+)+ {last}",  # "Arvel Partner Program"
        rf"{last}(?: of the [A-Z]|/\w| \d)",  # "Bank of the Fjords", "Route 9 Motels"
    )
    if context.left[-1] in ("at", "in") or re.search("|".join(longer_names), passage.sentence):
        return True
    is_object = " " not in last and context.middle[-1:] in _PREPOSITIONS
    return is_object and all(map(is_telling, context.right))  # "with Korean boy group Arvel"


def traits_of(spellings: Pair, context: Pattern, passage: Passage) -> set[str]:
    """What the SVM sees. The names themselves are left out, since new ones are wanted."""
    left, right = " ".join(context.left), " ".join(context.right)
    middle = f"{context.turned:d}{' '.join(context.middle)}"
    traits = {f"m:{middle}", f"l:{left}", f"r:{right}"}
    traits |= {f"l1:{context.left[-1]}", f"r1:{context.right[0]}"}
    traits |= {f"lm:{context.left[-1]}|{middle}", f"mr:{middle}|{context.right[0]}"}
    for side, spelling in enumerate(spellings):
        words = spelling.split()
        traits.add(f"n{side}:{min(len(words), 4)}")
        traits.add(f"s{side}:{words[-1].isupper():d}{'9' in spelling.translate(_SHAPES):d}")
    traits.update(_WORD.findall(f"{passage.before} {passage.sentence}"))
    return traits
