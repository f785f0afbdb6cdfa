"""An answer on stdout."""

import sys
from collections.abc import Collection, Sequence

from adhoc.cli.terminal import say, width_of
from adhoc.export.formats import render
from adhoc.model.plurals import counted
from adhoc.session.readable import Content
from adhoc.session.result import Result
from adhoc.session.text import plain_line

MOST_ROWS = 200  # on a terminal
WRAPPED_ROWS = 50  # beyond these, a row gets one line
CELL_HEIGHT = 6


def show(result: Result, format: str, numbered: bool = False) -> None:
    if format == "table":
        _show_table(result, numbered)
    else:
        render(result, format, sys.stdout)
        sys.stdout.flush()


def _show_table(result: Result, numbered: bool) -> None:
    columns, total = result.columns, result.row_count
    rows: Sequence[Sequence[object]] = result.readable(MOST_ROWS if sys.stdout.isatty() else None)
    numeric = [
        place for place, content in enumerate(result.contents) if content is not Content.OTHER
    ]
    if numbered:
        columns, numeric = ("#", *columns), [0, *(index + 1 for index in numeric)]
        rows = [(number, *row) for number, row in enumerate(rows, 1)]
    lost = print_table(columns, rows, numeric)
    if len(rows) < total:
        lost.insert(0, f"the first {len(rows)} shown")
    advice = ".why N shows a row in full" if numbered else "--format csv gives everything"
    say("; ".join([counted(total, "row"), *lost, *([advice] if lost else [])]), "dim")


def print_table(
    columns: Sequence[str], rows: Sequence[Sequence[object]], numeric: Collection[int] = ()
) -> list[str]:
    """Gives what did not fit, in words."""
    from adhoc.cli.layout import CUT, lay_out

    height = CELL_HEIGHT if len(rows) <= WRAPPED_ROWS else 1
    table = lay_out(columns, rows, width_of(sys.stdout), height, numeric)
    filled = [i for i in range(len(columns)) if any(row[i] is not None for row in rows)]
    if table.hidden and 0 < len(filled) < len(columns):  # the empty columns give way first
        empty = ", ".join(name for i, name in enumerate(columns) if i not in filled)
        lost = print_table(
            [columns[i] for i in filled],
            [[row[i] for i in filled] for row in rows],
            [place for place, i in enumerate(filled) if i in numeric],
        )
        return [*lost, f"NULL in the rows shown: {plain_line(empty)}"]
    say("\n".join(table.header), "bold", wrap=False)
    say(table.rule, "dim", wrap=False)
    if table.body:
        say("\n".join(table.body), wrap=False)
    lost = [f"{CUT} marks a cut"] if table.is_cut else []
    if table.hidden:
        lost.append(f"no room for {', '.join(table.hidden)}")
    return lost
