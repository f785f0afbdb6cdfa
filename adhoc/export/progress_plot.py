"""The plot of facts against time, as inline SVG."""

import math
from collections.abc import Sequence

from adhoc.model.plurals import counted
from adhoc.store.database import HOME, integers
from adhoc.store.store import Store

WIDTH, HEIGHT = 560, 220
LEFT, RIGHT, TOP, BOTTOM = 56, 540, 12, 176


def progress_plot(facts: set[int], store: Store) -> str:
    """When each fact was first found, with the runs that found them laid end to end."""
    found = store.connection.execute(
        f"""WITH firsts AS (
              SELECT run_id, found_after FROM {HOME}.evidence
              WHERE fact_id IN {integers(facts)} AND NOT added
              QUALIFY row_number() OVER (PARTITION BY fact_id ORDER BY run_id, found_after) = 1)
            SELECT greatest(any_value(seconds), max(found_after)), list(found_after)
            FROM firsts LEFT JOIN {HOME}.runs USING (run_id) GROUP BY run_id ORDER BY run_id"""
    ).fetchall()
    times: list[float] = []
    total = 0.0
    for seconds, moments in found:
        times += sorted(total + moment for moment in moments)
        total += seconds
    return _drawn(times, total, len(found)) if times else ""


def _drawn(times: Sequence[float], seconds: float, runs: int) -> str:
    across, up = _ticks(max(seconds, 0.01)), _ticks(max(len(times), 4))

    def x(moment: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * moment / across[-1])

    def y(count: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * count / up[-1])

    steps = {x(moment): y(count) for count, moment in enumerate(times, 1)}  # one for each pixel
    line = f"M{LEFT} {BOTTOM}{''.join(f'H{a}V{b}' for a, b in steps.items())}H{x(seconds)}"
    label = f"{counted(len(times), 'fact')} found in {seconds:,.1f} s"
    axis = "facts found, by seconds of gathering" + (f", over {runs:,} runs" if runs > 1 else "")
    parts = [
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{label}">',
        *(f'<path class="grid" d="M{LEFT} {y(n)}H{RIGHT}"/>' for n in up),
        *(f'<text x="{LEFT - 8}" y="{y(n) + 4}" text-anchor="end">{n:,.0f}</text>' for n in up),
        *(f'<text x="{x(s)}" y="{BOTTOM + 18}" text-anchor="middle">{s:,g}</text>' for s in across),
        f'<path class="area" d="{line}V{BOTTOM}Z"/><path class="line" d="{line}"/>',
        f'<text x="{(LEFT + RIGHT) // 2}" y="{HEIGHT - 6}" text-anchor="middle">{axis}</text>',
        "</svg>",
    ]
    return "".join(parts)


def _ticks(most: float) -> list[float]:
    """From 0 to at least `most`, in at most five round steps."""
    unit = 10.0 ** math.floor(math.log10(most / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 5 >= most)
    return [step * number for number in range(math.ceil(most / step) + 1)]
