"""The chart of an answer that is a series or a ranking, in HTML that fits any width."""

import math
from collections.abc import Callable, Collection, Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any

from adhoc.export.markup import escaped
from adhoc.model.columns import column_group
from adhoc.model.relation import ColumnType
from adhoc.session.links import is_link
from adhoc.session.readable import Content, day_in_words, declared_types, in_words, money, shortened
from adhoc.session.result import Result
from adhoc.sql.tokens import quote_name
from adhoc.store.database import HOME, integers
from adhoc.store.store import Store

FEWEST_POINTS = 3
MOST_POINTS = 400  # of a series
MOST_BARS = 12  # of a ranking
_LABELLED_POINTS = 8
_BOOKKEEPING = ("confidence", "sources")

Formatter = Callable[[float], str]


def chart(result: Result, currencies: Collection[str]) -> str:
    """Empty for other answers. `currencies` are those of the facts behind the rows.

    A series has one row for each year or date of its first column. A ranking is sorted by a
    quantity, and has a text that tells its rows apart.
    """
    with result.rows() as relation:
        kinds = [kind.id for kind in relation.types]
        measures = [p for p, content in enumerate(result.contents) if content is Content.QUANTITY]
        texts = [place for place, kind in enumerate(kinds) if kind in ("varchar", "enum")]
        is_series = result.contents[0] is Content.YEAR or kinds[0].startswith(("date", "timestamp"))
        items = [f"#{p + 1}" if p in measures + texts else "NULL" for p in range(len(kinds))]
        if is_series:
            items[0] = "#1::INTEGER" if result.contents[0] is Content.YEAR else "#1::DATE"
        rows = relation.project(", ".join(items)).fetchall() if measures else []
    for place in measures:
        name = result.columns[place]
        known = [row for row in rows if row[place] is not None]
        values = [float(row[place]) for row in known]
        shown = _formatter(result, place, known, currencies)
        if not shown or not _can_be_drawn(name, values):
            continue
        caption = in_words(name).replace("count star()", "count")
        if is_series and (drawn := _series([row[0] for row in known], values, shown)):
            return _figure(f"{caption} by {in_words(result.columns[0])}", drawn)
        if values in (sorted(values), sorted(values, reverse=True)) and (
            labels := _labels(known[:MOST_BARS], texts)
        ):
            part = f": the first {MOST_BARS} of {len(known):,}" * (len(known) > MOST_BARS)
            return _figure(caption + part, _ranking(labels, values[:MOST_BARS], shown))
    return ""


def currencies_of(result: Result, facts: set[int], store: Store) -> set[str]:
    """Of the sums in these facts, with "" for one that has none. The store must be attached."""
    currencies: set[str] = set()
    for relation in dict.fromkeys(result.relations):
        for column in (column for column in relation.columns if column.type is ColumnType.MONEY):
            amount, currency, _ = map(quote_name, column_group(relation, column))
            rows = store.connection.execute(
                f"""SELECT DISTINCT coalesce({currency}, '') FROM {HOME}.{quote_name(relation.name)}
                    WHERE {amount} IS NOT NULL AND fact_id IN {integers(facts)}"""
            ).fetchall()
            currencies.update(code for (code,) in rows)
    return currencies


def _can_be_drawn(name: str, values: Sequence[float]) -> bool:
    is_measure = name not in _BOOKKEEPING and not name.endswith("_rivals")
    are_heights = all(0 <= value < math.inf for value in values) and len(set(values)) > 1
    return is_measure and are_heights and len(values) >= FEWEST_POINTS


def _formatter(
    result: Result, place: int, rows: Sequence[Sequence[Any]], currencies: Collection[str]
) -> Formatter | None:
    """None for what may be sums in several currencies, which bars would compare wrongly."""
    if not rows or not isinstance(rows[0][place], float | Decimal):
        return shortened
    named = [p for p, name in enumerate(result.columns) if name.lower().endswith("currency")]
    shown = {row[p] for row in rows for p in named} or set(currencies)
    if len(shown) > 1:
        return None
    if shown and declared_types(result.relations).get(result.columns[place]) is ColumnType.MONEY:
        return lambda amount: money(amount, next(iter(shown)))
    return shortened


def _labels(rows: Sequence[Sequence[Any]], texts: Sequence[int]) -> list[str]:
    """The first text column that tells the rows apart, else the first two together."""
    for places in [*([place] for place in texts[:2]), texts[:2]]:
        labels = [" · ".join(row[place] or "" for place in places) for row in rows]
        if len(set(labels)) == len(labels) and not any(map(is_link, labels)):
            return labels
    return []


def _figure(caption: str, drawn: str) -> str:
    heading = escaped(caption[:1].upper() + caption[1:])
    return f'<section id="chart"><h2>{heading}</h2>{drawn}</section>\n'


def _ranking(labels: Sequence[str], values: Sequence[float], shown: Formatter) -> str:
    top = max(values) or 1
    bars = (
        f'<span class="label">{escaped(label)}</span>'
        f'<span><i style="--size:{value / top:.4f}"></i><b>{escaped(shown(value))}</b></span>'
        for label, value in zip(labels, values, strict=True)
    )
    return f'<div class="ranking">{"".join(bars)}</div>'


def _series(times: Sequence[Any], values: Sequence[float], shown: Formatter) -> str:
    """Columns stand where their time is, so a year without a row is a gap."""
    dated = sorted(pair for pair in zip(times, values, strict=True) if pair[0] is not None)
    if not FEWEST_POINTS <= len(dict(dated)) == len(dated) <= MOST_POINTS:
        return ""
    steps, labels = _time_axis([time for time, _ in dated])
    width = min(later - earlier for earlier, later in pairwise(steps))
    span, heights = steps[-1] - steps[0] + width, [value for _, value in dated]
    peak = heights.index(max(heights))
    is_sparse = span <= width * _LABELLED_POINTS
    columns = []
    for index, (step, label, value) in enumerate(zip(steps, labels, heights, strict=True)):
        place = (step - steps[0]) / span
        is_named = (
            is_sparse or index in (0, len(steps) - 1) or (index == peak and 0.25 < place < 0.7)
        )
        style = (
            f"left:{place:.2%};width:{width / span:.2%};--size:{value / (heights[peak] or 1):.4f}"
        )
        columns.append(
            f'<span style="{style}" title="{label}: {escaped(shown(value))}">'
            + f"<b>{escaped(shown(value))}</b>" * (is_sparse or index == peak)
            + f'<i></i><span class="label">{label * is_named}</span></span>'
        )
    return f'<div class="series">{"".join(columns)}</div>'


def _time_axis(times: Sequence[Any]) -> tuple[list[int], list[str]]:
    """Each time as a count of years, months or days, and in words."""
    if not isinstance(times[0], date):
        return list(times), list(map(str, times))
    if all((time.month, time.day) == (1, 1) for time in times):
        return _time_axis([time.year for time in times])
    if all(time.day == 1 for time in times):
        return [t.year * 12 + t.month for t in times], [day_in_words(t, "month") for t in times]
    return [time.toordinal() for time in times], list(map(day_in_words, times))
