"""The display on stderr while a command works. It leaves nothing behind."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from adhoc.cli.terminal import has_escapes, width_of
from adhoc.engine.report import Event, FactFound, Progress, RowsFound, SettingUp, Tally, Watcher
from adhoc.model.plurals import counted
from adhoc.session.text import plain_line

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

LATEST = 8  # rows
BAR_WIDTH = 24


@contextmanager
def watching() -> Iterator[Watcher | None]:
    """None when stderr is no terminal, which spares the engine the SQL that streams rows."""
    if has_escapes(sys.stderr):
        with closing(Display()) as display:
            yield display.watch
    else:
        yield None


class Display:
    def __init__(self) -> None:
        self._state: SettingUp | Progress | None = None
        self._columns: tuple[str, ...] = ()
        self._rows: deque[tuple[object, ...]] = deque(maxlen=LATEST)
        self._row_count = 0
        self._facts: deque[FactFound] = deque(maxlen=LATEST)
        self._live: Live | None = None

    def watch(self, event: Event) -> None:
        match event:
            case RowsFound(columns, rows):
                self._columns = columns
                self._rows.extend(rows)
                self._row_count += len(rows)
            case FactFound():
                self._facts.append(event)
            case SettingUp(task, total=None):
                # A download draws a bar of its own over this line, which a redraw would garble.
                self.close()
                self._overwrite(f"{plain_line(task)}…")
                self._state = event
            case _:
                self._state = event
                self._live = self._live or self._start()

    def close(self) -> None:
        live, self._live = self._live, None
        if live:
            live.stop()
        if self._state:
            self._overwrite("")

    def _overwrite(self, text: str) -> None:
        print(f"\r\x1b[K{text}\r", end="", file=sys.stderr, flush=True)

    def _start(self) -> "Live":
        from rich.console import Console
        from rich.live import Live

        self._overwrite("")
        self._live = Live(
            console=Console(stderr=True),
            get_renderable=self._draw,
            refresh_per_second=8,
            transient=True,
            redirect_stdout=False,
        )
        self._live.start(refresh=True)
        return self._live

    def _draw(self) -> "RenderableType":
        from rich.console import Group
        from rich.text import Text

        match self._state:
            case Progress(seconds, budget, tally):
                left = f"{time_span(budget - seconds)} left (Ctrl-C answers now)"
                counts = _counts(tally)
                if self._row_count:
                    counts += f", {counted(self._row_count, 'row')}"
                lines = [Text(line, no_wrap=True, overflow="ellipsis") for line in self._latest()]
                # The empty line takes the echo of ^C, which would wrap a full one.
                return Group(_bar(seconds, budget, left), Text(counts, "dim"), *lines, "")
            case SettingUp(task, done, total) if total:
                return _bar(done, total, f"{done / total:4.0%} {plain_line(task)}")
        return ""

    def _latest(self) -> list[str]:
        """The answer's rows where they can stream, else the facts that it will be made from."""
        from adhoc.cli.layout import lay_out

        if rows := list(self._rows):
            table = lay_out(self._columns, rows, width_of(sys.stderr))
            return [*table.header, table.rule, *table.body]
        return [_fact_line(fact) for fact in list(self._facts)]


def _counts(tally: Tally) -> str:
    seen = f"{counted(tally.searches, 'search', 'searches')}, {counted(tally.pages_seen, 'page')}"
    if tally.stage:
        return f"{seen} read: {tally.stage}"
    return f"{seen} ranked, {tally.pages_read:,} read, {counted(tally.new_facts, 'new fact')}"


def _fact_line(fact: FactFound) -> str:
    values = (str(value) for value in fact.values.values() if value is not None)
    return plain_line(f"+ {fact.relation}: {', '.join(values)}")


def _bar(done: float, total: float, label: str) -> "RenderableType":
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, 1))
    grid.add_row(ProgressBar(total, done, BAR_WIDTH, complete_style="cyan"), Text(label))
    return grid


def time_span(seconds: float) -> str:
    minutes, rest = divmod(max(round(seconds), 0), 60)
    if minutes >= 60:
        return f"{minutes // 60:,} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
