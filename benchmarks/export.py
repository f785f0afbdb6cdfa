"""Times the export of 100,000 rows beside DuckDB's own: python benchmarks/export.py"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import adhoc
from adhoc.export.files import write
from adhoc.session.session import Session

ROUNDS = 9
DEALS = """
    CREATE TABLE deals AS
    SELECT 'Buyer ' || n % 997 AS acquirer, 'Société ' || n AS acquired, 'completed' AS status,
           DATE '2020-01-01' + (n % 2000)::INTEGER AS date, n * 1e4 AS price,
           format('“{}”, said Buyer {}, which has agreed to buy Société {} for ${} million.',
                  md5(n::VARCHAR), n % 997, n, n // 100) AS quote,
           'https://news.example/deals/' || n AS url
    FROM range(100000) t(n)"""


def best(first: Callable[[], object], second: Callable[[], object]) -> list[tuple[float, float]]:
    """The least wall and CPU seconds of each. They take turns, so a busy machine slows both."""
    rounds = [(timed(first), timed(second)) for _ in range(ROUNDS)]
    return [(min(t[0] for t in own), min(t[1] for t in own)) for own in zip(*rounds, strict=True)]


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def compare(session: Session, path: Path) -> None:
    result = session.sql("FROM deals")

    def copy() -> None:
        session.store.connection.execute(f"COPY deals TO '{path}'")

    exports = {
        "the export alone": lambda: write(result, path, session),
        "query and export": lambda: write(session.sql("FROM deals"), path, session),
    }
    for name, export in exports.items():
        with session.attached():  # so that neither side pays for opening the file
            (wall, cpu), (own_wall, own_cpu) = best(export, copy)
        print(
            f"{path.suffix:9} {name}: {wall * 1000:4.0f} ms, COPY {own_wall * 1000:4.0f} ms;"
            f" {wall / own_wall:.2f} times its time, {cpu / own_cpu:.2f} times its CPU"
        )


if __name__ == "__main__":
    with TemporaryDirectory() as folder, adhoc.connect(Path(folder, "deals.duckdb")) as db:
        db.sql(DEALS)
        for suffix in ("csv", "parquet"):
            compare(db, Path(folder, f"deals.{suffix}"))
