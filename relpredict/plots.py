"""The thesis's three kinds of plot, with a panel for each relation. Save one with `savefig`."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from relpredict.errors import DataError
from relpredict.evaluation import PERFECT, RANDOM, SEARCH, Evaluation, Result
from relpredict.features import Floats

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure

Lines = list[tuple[Floats, Floats]]
_BASELINE_COLOURS = {SEARCH: "dimgrey", RANDOM: "lightgrey", PERFECT: "black"}
_PANELS_ACROSS = 3


def plot_roc(evaluations: Mapping[str, Evaluation]) -> "Figure":
    def lines(_: str, result: Result) -> Lines:
        return [result.roc] if result.roc else []

    return _plot(evaluations, lines, "false positive rate", "true positive rate")


def plot_recall_by_pages(evaluations: Mapping[str, Evaluation]) -> "Figure":
    def lines(_: str, result: Result) -> Lines:
        return [(result.pages.items, result.pages.recall)]

    return _plot(evaluations, lines, "share of pages read", "recall")


def plot_recall_by_time(
    evaluations: Mapping[str, Evaluation], scan_seconds: Mapping[str, float]
) -> "Figure":
    """`scan_seconds` is what a full scan took for each relation. All pages are scored first."""

    def lines(relation: str, result: Result) -> Lines:
        scoring = result.seconds_per_page * evaluations[relation].pages
        curves = (result.passages, result.pages)
        return [(scoring + curve.cost * scan_seconds[relation], curve.recall) for curve in curves]

    return _plot(evaluations, lines, "seconds (solid: passages, dashed: whole pages)", "recall")


def _plot(
    evaluations: Mapping[str, Evaluation],
    lines: Callable[[str, Result], Lines],
    across: str,
    up: str,
) -> "Figure":
    from matplotlib.figure import Figure  # not pyplot, which wants a display and keeps state

    if not evaluations:
        raise DataError("There is nothing to plot")
    columns = min(len(evaluations), _PANELS_ACROSS)
    rows = math.ceil(len(evaluations) / columns)
    figure = Figure(figsize=(4 * columns + 2, 3.2 * rows + 0.4), layout="constrained")
    colours = dict(_BASELINE_COLOURS)
    legend: dict[str, Artist] = {}
    for number, (relation, evaluation) in enumerate(evaluations.items(), 1):
        panel = figure.add_subplot(rows, columns, number, ylim=(0, 1.02))
        panel.set_title(relation, parse_math=False)
        for method, result in evaluation.results.items():
            colour = colours.setdefault(method, f"C{len(colours) - len(_BASELINE_COLOURS)}")
            for line, style in zip(lines(relation, result), ("-", "--"), strict=False):
                legend.setdefault(method, *panel.plot(*line, style, color=colour, linewidth=1.2))
    figure.supxlabel(across)
    figure.supylabel(up)
    key = figure.legend(legend.values(), legend.keys(), loc="outside right upper")
    for text in key.get_texts():
        text.set_parse_math(False)
    return figure
