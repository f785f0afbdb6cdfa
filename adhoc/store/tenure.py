"""Whether a fact with a PRESENT value, such as a career's `current`, still holds."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from adhoc.model.relation import Column, Role
from adhoc.names.titles import is_interim, is_shared
from adhoc.store.evidence import Evidence
from adhoc.store.merging import Merger
from adhoc.store.periods import YEAR, Period, held_period, likely_period
from adhoc.store.stages import stage_ranks
from adhoc.store.support import is_outvoted, votes
from adhoc.store.voting import DerivedFact

_PAGE_LASTS = 5 * YEAR
"""About half of all officers have moved on after this long."""
_APPOINTMENT_LASTS = 25 * YEAR
"""To a SOLE post, where a successor would have been told of."""
_UNDATED_APPOINTMENT_LASTS = 15 * YEAR
"""A page without a date may have been written before there was a successor."""
_STALE_PAGE_AGE = 8 * YEAR
"""How far an undated page may lag behind in what it says of other companies."""
_HANDOVER = 2 * YEAR
"""A holder may leave this long after the next one is named."""


class _DatedClaim(NamedTuple):
    """A mention which says that a fact holds, or has begun to."""

    period: Period
    mention: Evidence


def settle_tenures(merger: Merger, column: Column, facts: Sequence[DerivedFact]) -> None:
    """`facts` must hold every fact that has the keys, or one of the SOLE posts, of another."""
    tenures = [_Tenure(merger, column, fact) for fact in facts]
    departures: dict[int, list[Evidence]] = defaultdict(list)
    holders: dict[tuple[object, ...], list[_Tenure]] = defaultdict(list)
    for tenure in tenures:
        if tenure.names_no_post:
            departures[tenure.keys] += tenure.leavings
        for post in tenure.posts:
            holders[post].append(tenure)
    rivals = {
        tenure: [r for post in tenure.posts for r in holders[post] if r.holder != tenure.holder]
        for tenure in tenures
    }
    for tenure in tenures:
        tenure.find_claim(rivals[tenure])
        tenure.find_end(departures[tenure.keys])
    for tenure in tenures:
        tenure.settle(any(rival.displaces(tenure) for rival in rivals[tenure]))


class _Tenure:
    def __init__(self, merger: Merger, column: Column, fact: DerivedFact) -> None:
        self._fact, self._column = fact, column
        relation, row = merger.relation, fact.row
        self.keys = merger.keys(fact.mentions[0])
        self.holder = merger.comparable(relation.keys[0], row) or ""
        self.posts = [(merger.rivals(row), post) for post in merger.sole_posts(row)]
        self.names_no_post = all(
            row[c.name] is None for c in relation.columns if c.role is Role.NULLABLE_KEY
        )
        titles = [str(row[column.name]) for column in relation.columns if column.sole]
        self._is_shared = any(map(is_shared, titles))
        self._is_interim = any(map(is_interim, titles))
        ranks = stage_ranks(column)
        stage = ranks.get(column.present, 0)
        ended = {value for value in column.choices if ranks.get(value, 0) >= stage}
        ended.remove(column.present)
        self._holdings = [m for m in fact.mentions if m.values.get(column.name) == column.present]
        leavings = [m for m in fact.mentions if m.values.get(column.name) in ended]
        self._has_begun = bool(self._holdings or leavings)
        self.leavings = [m for m in leavings if (m.held_on or date.min) <= m.read_on]
        self._claims: list[_DatedClaim] = []
        self._latest: _DatedClaim | None = None
        self._ends: list[Evidence] = []

    def find_claim(self, rivals: list["_Tenure"]) -> None:
        """A claim with no time counts only in a sentence that ends a forerunner's tenure."""
        forerunners = {(m.url, m.quote): rival for rival in rivals for m in rival.leavings}
        for mention in self._holdings:
            period = likely_period(mention)
            if period and period.first <= mention.read_on:
                self._claims.append(_DatedClaim(period, mention))
            elif period is None and (forerunner := forerunners.get((mention.url, mention.quote))):
                self._claims.append(_DatedClaim(forerunner._handover(), mention))
        self._latest = max(
            self._claims, key=lambda claim: (claim.period, claim.mention.merit), default=None
        )

    def _handover(self) -> Period:
        """When the next holder may have taken over."""
        days = [m.held_on for m in (*self._holdings, *self.leavings) if m.held_on]
        if not days or max(days) > date.max - _APPOINTMENT_LASTS:
            return Period(date.min, date.max)
        return Period(max(days), max(days) + _APPOINTMENT_LASTS)

    def find_end(self, departures: list[Evidence]) -> None:
        """`departures` are like "she left Vantor": they name no post, and so end them all."""
        leavings = self.leavings + ([] if self.names_no_post else departures)
        if self._latest is None:
            self._ends = leavings
            return
        period = self._latest.period
        # A page that says "is" has told of a return, if it also tells of leaving.
        returns = {c.mention.page_url for c in self._claims if c.mention.present}
        later, unordered = [], []
        for mention in leavings:
            left = held_period(mention)
            if left and period.is_before(left):
                later.append(mention)
            elif mention.page_url not in returns or self._latest.mention.page_url not in returns:
                by = left.last if left else mention.published or date.max
                if by >= period.first:
                    unordered.append(mention)
        ends = later + unordered
        # Neither an appointment nor an old page can refute a leaving that may have come since.
        latest = self._latest.mention
        is_present = latest.present and latest.read_on - period.last <= _PAGE_LASTS
        still = [mention for mention in self._holdings if mention.present]
        is_refuted = not later and is_present and votes(still) > 2 * votes(unordered)
        if ends and not is_refuted and not is_outvoted(ends, self._holdings):
            self._ends = ends

    def displaces(self, other: "_Tenure") -> bool:
        """Even one who has left since does: the forerunner did not come back."""
        theirs = other._latest
        if theirs is None or (self._is_shared and other._is_shared):
            return False
        if is_outvoted(self._fact.mentions, other._holdings):
            return False
        if not theirs.mention.present and any(
            m.held_on and m.held_on - theirs.period.last > _HANDOVER for m in self.leavings
        ):
            return True
        if (own := self._latest) is None:
            return False
        if not self._ends and is_outvoted(other._holdings, self._holdings):
            return self._is_recent()
        if _corrects(own.mention, theirs.mention) or _corrects(theirs.mention, own.mention):
            return own.mention.stated
        if _outdates(own, theirs) or _outdates(theirs, own):
            return _outdates(own, theirs) and not self._ends
        if own.period.is_before(theirs.period):
            return False
        if theirs.period.is_before(own.period):
            return True
        return not self._ends and self._contests(own, other, theirs)

    def _contests(self, own: _DatedClaim, other: "_Tenure", theirs: _DatedClaim) -> bool:
        """Of two claims in unknown order, neither stands unless something speaks for one."""
        if self.holder.rpartition(" ")[2] == other.holder.rpartition(" ")[2]:
            return False  # perhaps one person
        if self._is_interim != other._is_interim:
            return other._is_interim
        if own.mention.present and theirs.mention.present:
            if own.mention.page_url == theirs.mention.page_url:
                return False
            if (began := self._appointed()) != (they_began := other._appointed()):
                return began > they_began
            return 2 * votes(self._holdings) > votes(other._holdings)
        if (own.mention.url, own.mention.quote) == (theirs.mention.url, theirs.mention.quote):
            return False
        return _firmness(own) >= _firmness(theirs)

    def _appointed(self) -> date:
        return max(
            (c.period.first for c in self._claims if not c.mention.present), default=date.min
        )

    def _is_recent(self) -> bool:
        for period, mention in self._claims:
            lasts = _PAGE_LASTS
            if self.posts and not (mention.present or self._is_interim):
                lasts = _APPOINTMENT_LASTS if mention.published else _UNDATED_APPOINTMENT_LASTS
            page_age = mention.read_on - (mention.published or mention.read_on)
            if mention.read_on - period.last <= lasts and page_age <= _PAGE_LASTS:
                return True
        return False

    def settle(self, is_displaced: bool) -> None:
        """A fact that no page says has ended, and that may have, gets NULL."""
        fact, name = self._fact, self._column.name
        if name in fact.corrected or not self._has_begun:
            return
        fact.row[name] = None
        fact.givers.pop(name, None)
        if own := [mention for mention in self._ends if mention in self.leavings]:
            giver = max(own, key=lambda m: (m.held_on or m.published or date.min, m.merit))
        elif self._latest and not self._ends and not is_displaced and self._is_recent():
            giver = self._latest.mention
        else:
            return
        fact.row[name], fact.givers[name] = giver.values[name], giver
        fact.quote_from(giver)


def _corrects(field: Evidence, prose: Evidence) -> bool:
    """An infobox is kept up to date better than what its page says in the present tense."""
    return field.stated and prose.present and not prose.stated and field.page_url == prose.page_url


def _outdates(appointment: _DatedClaim, other: _DatedClaim) -> bool:
    """An undated page that names an officer in passing may be older than a recent appointment."""
    told, passing = appointment.mention, other.mention
    is_recent = told.read_on - appointment.period.last <= _STALE_PAGE_AGE
    is_guessed = passing.present and not (passing.stated or passing.added or held_period(passing))
    is_dated = not told.present and held_period(told) is not None
    return is_dated and is_recent and is_guessed and told.page_url != passing.page_url


def _firmness(claim: _DatedClaim) -> int:
    """A dated appointment tells of a change, which an undated page may not know of yet."""
    return 0 if likely_period(claim.mention) is None else 1 if claim.mention.present else 2
