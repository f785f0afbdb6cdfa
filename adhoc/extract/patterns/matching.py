"""Finds where a set of patterns matches in a sentence."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from adhoc.extract.patterns.arguments import LONGEST_NAME, Form, Span, TokenizedSentence
from adhoc.model.patterns import ANY, Pattern

WINDOW = 2
"""How many tokens an occurrence keeps on each side."""


class PatternMatch(NamedTuple):
    spellings: tuple[str, str]
    """In the order of the relation's keys."""
    context: Pattern
    """The tokens that stand there."""
    patterns: tuple[int, ...]
    """Those that match, by their place in the matcher's list."""


def context_of(sentence: TokenizedSentence, one: Span, other: Span, turned: bool) -> Pattern:
    """`one` stands before `other`."""
    plain = sentence.plain
    return Pattern(
        tuple(plain[max(one.start - WINDOW, 0) : one.start]),
        tuple(plain[one.end : other.start]),
        tuple(plain[other.end : other.end + WINDOW]),
        turned,
    )


@dataclass(slots=True)
class _MiddleNode:
    """A tree of the patterns' middles, so that a sentence costs much the same for many as few."""

    children: dict[str, "_MiddleNode"] = field(default_factory=dict)
    ending: list[int] = field(default_factory=list)


class Matcher:
    """`known` holds names in lower case, to tell where two arguments that touch are divided."""

    def __init__(
        self, patterns: Sequence[Pattern], forms: tuple[Form, Form], known: Container[str] = ()
    ) -> None:
        self._patterns, self._forms, self._known = patterns, forms, known
        self._breaks = {token for pattern in patterns for token in pattern.literals}
        self._roots: defaultdict[bool, _MiddleNode] = defaultdict(_MiddleNode)
        for number, pattern in enumerate(patterns):
            node = self._roots[pattern.turned]
            for token in pattern.middle:
                node = node.children.setdefault(token, _MiddleNode())
            node.ending.append(number)

    def matches(self, sentence: TokenizedSentence) -> Iterator[PatternMatch]:
        wholes = {form: sentence.wholes(form) for form in set(self._forms)}
        if not all(wholes.values()):
            return
        spans = {
            form: [piece for whole in own for piece in sentence.pieces(whole, self._breaks)]
            for form, own in wholes.items()
        }
        for turned, root in self._roots.items():
            ahead, behind = self._forms[::-1] if turned else self._forms
            pairs = list(self._apart(sentence, root, spans[ahead], spans[behind]))
            if root.ending and {ahead, behind} <= {Form.NAME, Form.CODE}:
                halves = (self._halves(sentence, whole) for whole in wholes[behind])
                pairs += [(*both, root.ending) for both in halves if both]
            for one, other, numbers in pairs:
                if found := [n for n in numbers if self._fits(n, sentence.plain, one, other)]:
                    texts = sentence.spelling(*one[:2]), sentence.spelling(*other[:2])
                    context = context_of(sentence, one, other, turned)
                    yield PatternMatch(texts[::-1] if turned else texts, context, tuple(found))

    def _apart(
        self, sentence: TokenizedSentence, root: _MiddleNode, ones: list[Span], others: list[Span]
    ) -> Iterator[tuple[Span, Span, list[int]]]:
        starting = defaultdict(list)
        for other in others:
            starting[other.start].append(other)
        plain, last = sentence.plain, max(starting, default=0)
        for one in ones:
            nodes, position = [root], one.end
            while nodes and position <= last:
                if position in starting and (ending := [n for e in nodes for n in e.ending]):
                    yield from ((one, other, ending) for other in starting[position])
                steps = plain[position], ANY
                nodes = [n.children[step] for n in nodes for step in steps if step in n.children]
                position += 1

    def _halves(self, sentence: TokenizedSentence, whole: Span) -> tuple[Span, Span] | None:
        """One run of capitals as two names: after a known one, else after the first word."""
        start, end = whole.start, whole.end
        if not 1 < end - start <= LONGEST_NAME:
            return None
        plain, cut = sentence.plain, start + 1
        for place in range(start + 2, end + 1):
            if " ".join(plain[start:place]) in self._known:
                cut = place
        if cut == end or not sentence.tokens[cut][0].isalnum() or sentence.tokens[cut].islower():
            return None
        return Span(start, cut), Span(cut, end)

    def _fits(self, number: int, plain: list[str], one: Span, other: Span) -> bool:
        left, middle, right, _ = self._patterns[number]
        if len(left) > one.start or other.end + len(right) > len(plain):
            return False
        for tokens, start in ((left, one.start - len(left)), (right, other.end)):
            for position, token in enumerate(tokens, start):
                if token != ANY and token != plain[position]:
                    return False
        return not (
            (one.cut_left and left[-1:] in _OPEN)
            or (one.cut_right and middle[:1] in _OPEN)
            or (other.cut_left and middle[-1:] in _OPEN)
            or (other.cut_right and right[:1] in _OPEN)
        )


_OPEN = ((), (ANY,))
