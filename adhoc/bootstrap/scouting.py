"""The jobs that workers do on a page for our way of learning."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from adhoc.bootstrap.sightings import MOST_ON_A_PAGE, Matches, Occurrences, Sighting, folded
from adhoc.extract.patterns.arguments import Form, Sentence
from adhoc.extract.patterns.screen import Pair, Screen
from adhoc.model.page import Page
from adhoc.model.patterns import ANY, Pattern
from adhoc.pages.passages import split

REFUSED_KEPT = 2  # of a page, for the SVM


class Neighbourhood(NamedTuple):
    occurrences: list[Sighting]
    others: list[Sighting]
    """Where one of the pairs' values stands near something that is not its partner."""


@dataclass(frozen=True)
class Neighbours:
    """Finds known pairs, and what else a pattern could take for a partner of their values."""

    pairs: Occurrences
    forms: tuple[Form, Form]
    known: Collection[str]

    @cached_property
    def _anything(self) -> Matches:
        gaps = range(self.pairs.gap + 1)
        patterns = [Pattern((), (ANY,) * gap, (), way) for gap in gaps for way in (False, True)]
        return Matches(self.pairs.types, self.forms, patterns, self.known)

    def __call__(self, page: Page) -> Neighbourhood:
        found = Neighbourhood([], [])
        words = {word for both in self.pairs.words for word in both}
        firsts, seconds = self.pairs.keys
        for passage in split(page):
            text = folded(passage.sentence)
            if not any(word in text for word in words):
                continue
            found.occurrences.extend(self.pairs.within(page.url, passage))
            if len(found.others) < MOST_ON_A_PAGE:
                found.others.extend(
                    each._replace(patterns=())
                    for each in self._anything.within(page.url, passage, Sentence(passage.sentence))
                    if (each.keys[0] in firsts or each.keys[1] in seconds)
                    and each.keys not in self.pairs.pairs
                )
        return found


class Catch(NamedTuple):
    """What the patterns match on one page."""

    sightings: list[Sighting]
    """Those with the right types."""
    refused: list[Sighting]
    """A few of the others."""
    pairs: set[Pair]
    """The keys of all."""


@dataclass(frozen=True)
class Catching:
    matches: Matches
    screen: Screen

    def __call__(self, page: Page) -> Catch:
        found: list[Sighting] = []
        alone: set[str] = set()
        screen = self.screen
        for passage in split(page):
            sentence = Sentence(passage.sentence)
            found += self.matches.within(page.url, passage, sentence)
            names = sentence.wholes(screen.forms[screen.anchor])
            alone.update(
                sentence.tokens[name.start] for name in names if name.end == name.start + 1
            )
            if len(found) >= MOST_ON_A_PAGE:
                break
        catch = Catch([], [], {each.keys for each in found})
        for each in found:
            # A run of capitals is two names only if the page also has the anchor by itself.
            is_two = each.context.middle or each.spellings[screen.anchor] in alone
            if screen.has_types(each.spellings) and (is_two or screen.is_anchored(each.keys)):
                catch.sightings.append(each)
            else:
                catch.refused.append(each)
        step = max(len(catch.refused) // REFUSED_KEPT, 1)
        return catch._replace(refused=catch.refused[step // 2 :: step][:REFUSED_KEPT])
