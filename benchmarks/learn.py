"""LEARN RELATION against reference lists, and on two relations between companies.

python -m benchmarks.learn CORPUS REFERENCE_FOLDER [--part PART]... [--sample 100]
"""

import argparse
import csv
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean

import pycountry

import adhoc
from adhoc.engine.query.gather import RunFailedError
from adhoc.names.keys import name_key
from adhoc.session.session import Session
from adhoc.sql.statements import FILTERS
from adhoc.values.places import place_parts

Pair = tuple[str, str]
PARTS = ("default", "filters", "decay", "wrong", "companies")


def _seeds(*sets: str) -> list[list[Pair]]:
    pairs = ([pair.partition("/") for pair in each.split(", ")] for each in sets)
    return [[(first, second) for first, _, second in each] for each in pairs]


@dataclass(frozen=True)
class Task:
    name: str
    columns: str
    seeds: list[list[Pair]]
    wrong_seeds: list[Pair]
    """One for each set, in the place of its last."""
    file: str
    header: Pair
    first_key: Callable[[str], str]
    second_key: Callable[[str], str]
    has_all_seconds: bool = False
    """Whether a second value that the list lacks is wrong, as a country is."""


@cache
def _country(name: str) -> str:
    """The United Kingdom's countries count as it."""
    with suppress(LookupError):  # the list has the official names: "Korea, Republic of"
        return str(pycountry.countries.lookup(name).alpha_2)
    parts = place_parts(name)
    is_country = not parts.city and (not parts.state or parts.country == "United Kingdom")
    return _country(parts.country) if is_country and parts.country else name


def _squeezed(kind: str, name: str) -> str:
    return "".join(filter(str.isalnum, name_key(kind, name)))


TASKS = (
    Task(
        "located_in",
        "city place, country place",
        _seeds(
            "Paris/France, Berlin/Germany, Madrid/Spain, Rome/Italy, Tokyo/Japan, Cairo/Egypt, "
            "Lima/Peru, Oslo/Norway, Vienna/Austria, Nairobi/Kenya",
            "Lyon/France, Munich/Germany, Hamburg/Germany, Milan/Italy, Osaka/Japan, Mumbai/India, "
            "Toronto/Canada, Sydney/Australia, Shanghai/China, Barcelona/Spain",
            "Porto/Portugal, Gothenburg/Sweden, Antwerp/Belgium, Krakow/Poland, Lahore/Pakistan, "
            "Durban/South Africa, Rotterdam/Netherlands, Geneva/Switzerland, Busan/South Korea, "
            "Auckland/New Zealand",
        ),
        [("London", "France"), ("Chicago", "Illinois"), ("Microsoft", "Google")],
        "city_country.csv",
        ("city", "country"),
        partial(name_key, "place"),
        _country,
        has_all_seconds=True,
    ),
    Task(
        "product_of",
        "model text, maker company",
        _seeds(
            "Corolla/Toyota, Civic/Honda, Mustang/Ford, Golf/Volkswagen, Corvette/Chevrolet, "
            "Leaf/Nissan, Prius/Toyota, Accord/Honda, Impreza/Subaru, Viper/Dodge",
            "Camry/Toyota, Focus/Ford, Camaro/Chevrolet, Beetle/Volkswagen, Skyline/Nissan, "
            "Lancer/Mitsubishi, Charger/Dodge, Quattro/Audi, M3/BMW, Cherokee/Jeep",
            "Escort/Ford, Taurus/Ford, Impala/Chevrolet, Celica/Toyota, Passat/Volkswagen, "
            "RX-7/Mazda, Legacy/Subaru, Firebird/Pontiac, Sonata/Hyundai, NSX/Honda",
        ),
        [("Windows", "Microsoft"), ("Civic", "Toyota"), ("Obama", "Barack")],
        "car_models.csv",
        ("model", "make"),
        partial(_squeezed, "text"),
        partial(_squeezed, "company"),
    ),
)
# No list has these pairs, so a sample is printed to be read. The corpus states few of the seeds.
BETWEEN_COMPANIES = {
    "partners (company company, partner company)": (
        "Microsoft/OpenAI, Apple/Goldman Sachs, Starbucks/PepsiCo, Pfizer/BioNTech, Spotify/Uber, "
        "Nike/Apple, Toyota/Panasonic, Google/Samsung, IBM/SAP, Renault/Nissan"
    ),
    "owned_by (subsidiary company, parent company)": (
        "YouTube/Google, Instagram/Facebook, Pixar/Disney, Audi/Volkswagen, LinkedIn/Microsoft, "
        "GEICO/Berkshire Hathaway, Zappos/Amazon, NBCUniversal/Comcast, Frito-Lay/PepsiCo, "
        "Red Hat/IBM"
    ),
}


@dataclass(frozen=True)
class Row:
    pair: Pair
    quote: str
    verdict: bool | None
    """None where no list has the first value."""


@dataclass(frozen=True)
class Outcome:
    rows: list[Row]
    """The new pairs."""
    seconds: float
    pages: int

    def count(self, verdict: bool | None) -> int:
        return sum(row.verdict is verdict for row in self.rows)


def learn(session: Session, definition: str, seeds: Sequence[Pair], clauses: str) -> Outcome:
    name = definition.split()[0]
    session.sql(f"DROP RELATION IF EXISTS {name}")
    statement = f"LEARN RELATION {definition} FROM (SELECT unnest($a), unnest($b)) {clauses}"
    try:
        run = session.sql(statement, {"a": [a for a, _ in seeds], "b": [b for _, b in seeds]}).run
    except RunFailedError as error:
        print(error, file=sys.stderr)
        return Outcome([], error.run.seconds, error.run.pages_seen)
    assert run
    found = session.sql(f"SELECT #1, #2, quote FROM {name} WHERE NOT seed WITHIN 0s").fetchall()
    rows = [Row((first, second), quote, None) for first, second, quote in found]
    return Outcome(rows, run.seconds, run.pages_seen)


class Bench:
    def __init__(self, session: Session, task: Task, reference: Path, sets: Sequence[int]) -> None:
        self._session, self.task, self.sets = session, task, sets
        self._partners: defaultdict[str, set[str]] = defaultdict(set)
        with (reference / task.file).open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                first, second = (row[name] for name in task.header)
                self._partners[task.first_key(first)].add(task.second_key(second))
        self._seconds = set().union(*self._partners.values())

    def learn(
        self, seeds: Sequence[Pair], using: str = "", within: float = 180, iterations: int = 5
    ) -> Outcome:
        clauses = (
            f"{using and 'USING'} {using} ITERATIONS {iterations} WITHIN {round(within * 1000)}ms"
        )
        outcome = learn(self._session, f"{self.task.name} ({self.task.columns})", seeds, clauses)
        rows = [replace(row, verdict=self._verdict(*row.pair)) for row in outcome.rows]
        return replace(outcome, rows=rows)

    def _verdict(self, first: str, second: str) -> bool | None:
        if self.task.has_all_seconds and self.task.second_key(second) not in self._seconds:
            return False
        partners = self._partners.get(self.task.first_key(first))
        return None if partners is None else self.task.second_key(second) in partners

    def each_set(self, using: str = "") -> list[Outcome]:
        return [self.learn(self.task.seeds[n], using) for n in self.sets]


def _sample(rows: Sequence[Row], count: int) -> list[Row]:
    return random.Random(0).sample(sorted(rows, key=lambda row: row.pair), min(count, len(rows)))


def _figures(outcomes: Sequence[Outcome]) -> list[str]:
    def mean(measure: Callable[[Outcome], float], digits: int = 0) -> str:
        return f"{fmean(map(measure, outcomes)):,.{digits}f}"

    return [
        mean(lambda each: len(each.rows)),
        mean(lambda each: each.count(True)),
        mean(lambda each: each.count(False)),
        mean(lambda each: each.count(None)),
        mean(_precision, 2),
        mean(lambda each: each.count(True) / max(len(each.rows), 1), 2),
        mean(lambda each: each.pages),
        mean(lambda each: each.seconds, 1),
    ]


def _precision(outcome: Outcome) -> float:
    return outcome.count(True) / max(outcome.count(True) + outcome.count(False), 1)


def measures(bench: Bench, parts: Sequence[str]) -> Iterator[tuple[str, list[Outcome]]]:
    task = bench.task
    if "default" in parts:
        yield "default", bench.each_set()
    if "filters" in parts:
        filters = {name: bench.each_set(name) for name in FILTERS}
        yield from filters.items()
        best = max(filters, key=lambda name: fmean(map(_precision, filters[name])))
        times = zip(bench.sets, filters[best], strict=True)
        in_its_time = [bench.learn(task.seeds[n], within=each.seconds) for n, each in times]
        yield f"default, in the time of {best}", in_its_time
    for count in range(1, 5) if "decay" in parts else ():
        runs = [bench.learn(task.seeds[n], "pmi2", iterations=count) for n in bench.sets]
        yield f"pmi2 after {count}", runs
    if "wrong" in parts:
        mixed = [[*task.seeds[n][:-1], task.wrong_seeds[n]] for n in bench.sets]
        yield "default, one seed wrong", [bench.learn(seeds) for seeds in mixed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument(
        "--part", action="append", choices=PARTS, help="without one: the first three"
    )
    parser.add_argument("--relation", action="append", choices=[task.name for task in TASKS])
    parser.add_argument("--set", action="append", type=int, choices=range(3), help="of seeds")
    parser.add_argument("--sample", type=int, default=0, help="unlisted pairs to print, of a row")
    parser.add_argument("--within", default="1m", help="for each relation between companies")
    options = parser.parse_args()
    parts = options.part or PARTS[:3]
    samples: list[tuple[str, Row]] = []

    def report(name: str, method: str, outcomes: Sequence[Outcome]) -> None:
        print("|", " | ".join([name, method, *_figures(outcomes)]), "|", flush=True)
        unlisted = [row for each in outcomes for row in each.rows if row.verdict is None]
        samples.extend((f"{name}, {method}", row) for row in _sample(unlisted, options.sample))

    print("| Relation | Method | New pairs | Right | Wrong | Not listed ", end="")
    print("| Precision, listed | Precision, at least | Pages | Seconds |\n" + "|---" * 10 + "|")
    with adhoc.connect(":memory:", corpus=options.corpus) as session:
        for task in (t for t in TASKS if t.name in (options.relation or [t.name])):
            bench = Bench(session, task, options.reference, options.set or range(3))
            for method, outcomes in measures(bench, parts):
                report(task.name, method, outcomes)
        for definition, seeds in BETWEEN_COMPANIES.items() if "companies" in parts else ():
            outcome = learn(session, definition, _seeds(seeds)[0], f"WITHIN {options.within}")
            report(definition.split()[0], "default", [outcome])
    for method, row in samples:
        at = max(row.quote.find(row.pair[0]) - 60, 0)
        print(f"\n{method}: {' / '.join(row.pair)}: {row.quote[at : at + 150]}", end="")


if __name__ == "__main__":
    main()
