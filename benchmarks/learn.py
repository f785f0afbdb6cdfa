"""LEARN RELATION against reference lists: the paper's five filters, our default, and its ideas.

python -m benchmarks.learn CORPUS REFERENCE_FOLDER [--part PART]...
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
from unittest.mock import patch

import pycountry

import adhoc
from adhoc.engine import tasks
from adhoc.engine.query.gather import RunFailedError
from adhoc.learn.default_learner import Careful
from adhoc.learn.ideas import ALL_IDEAS, Ideas
from adhoc.model.page import Passage
from adhoc.names.keys import name_key
from adhoc.session.session import Session, relations_in
from adhoc.sql.statements import FILTERS
from adhoc.values.places import place_parts

Pair = tuple[str, str]
PARTS = ("default", "filters", "decay", "wrong", "ideas", "judge")
JUDGED = 150  # pairs of a run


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
    questions: Pair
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
        ("Which city is said to be in a country?", "Which country is {city} in?"),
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
        ("Which car model is named?", "Who makes the {model}?"),
    ),
)


@dataclass(frozen=True)
class Row:
    pair: Pair
    quote: str
    verdict: bool | None
    """None where the list lacks the first value."""


@dataclass(frozen=True)
class Outcome:
    rows: list[Row]
    """The new pairs."""
    seconds: float
    pages: int

    def count(self, verdict: bool | None) -> int:
        return sum(row.verdict is verdict for row in self.rows)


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
        self,
        seeds: Sequence[Pair],
        using: str = "",
        within: float = 180,
        ideas: Ideas = ALL_IDEAS,
        iterations: int = 5,
    ) -> Outcome:
        task, sql = self.task, self._session.sql
        sql(f"DROP RELATION IF EXISTS {task.name}")
        statement = (
            f"LEARN RELATION {task.name} ({task.columns}) FROM (SELECT unnest($a), unnest($b)) "
            f"{using and 'USING'} {using} ITERATIONS {iterations} WITHIN {round(within * 1000)}ms"
        )
        with patch("adhoc.learn.learning.Careful", partial(Careful, ideas=ideas)):
            try:
                run = sql(statement, {"a": [a for a, _ in seeds], "b": [b for _, b in seeds]}).run
            except RunFailedError as error:
                print(error, file=sys.stderr)
                return Outcome([], error.run.seconds, error.run.pages_seen)
        assert run
        found = sql(f"SELECT #1, #2, quote FROM {task.name} WHERE NOT seed WITHIN 0s").fetchall()
        rows = [Row((a, b), quote, self._verdict(a, b)) for a, b, quote in found]
        outcome = Outcome(rows, run.seconds, run.pages_seen)
        print(task.name, using or (~ideas).name or "default", *_figures([outcome]), file=sys.stderr)
        return outcome

    def _verdict(self, first: str, second: str) -> bool | None:
        if self.task.has_all_seconds and self.task.second_key(second) not in self._seconds:
            return False
        partners = self._partners.get(self.task.first_key(first))
        return None if partners is None else self.task.second_key(second) in partners

    def each_set(self, using: str = "", ideas: Ideas = ALL_IDEAS) -> list[Outcome]:
        return [self.learn(self.task.seeds[n], using, ideas=ideas) for n in self.sets]

    def judged(self, outcome: Outcome) -> tuple[Outcome, Outcome]:
        """A sample of the pairs, and those of them that the neural extractor also finds."""
        task = self.task
        asked = zip(task.columns.split(", "), task.questions, strict=True)
        columns = ", ".join(f"{column} KEY ASK '{question}'" for column, question in asked)
        [relation] = relations_in(f"CREATE RELATION judge ({columns})").values()
        rows = _sample(outcome.rows, JUDGED)
        passages = [Passage("", "", row.quote) for row in rows]
        readers = self._session.resources.readers
        readings, seconds = readers.submit(tasks.read, "neural", relation, passages).result()
        agreed = [
            row
            for row, findings in zip(rows, readings.findings, strict=True)
            for spans in [[list(finding.spans.values()) for finding in findings or ()]]
            if any(row.pair[0] in first and second in row.pair[1] for first, second in spans)
        ]
        return replace(outcome, rows=rows), Outcome(agreed, seconds, 0)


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
    default = bench.each_set() if {"default", "judge"}.intersection(parts) else []
    if default:
        yield "default", default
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
    for idea in Ideas if "ideas" in parts else ():
        yield f"default without {str(idea.name).lower()}", bench.each_set(ideas=ALL_IDEAS & ~idea)
    if "judge" in parts:
        before, after = zip(*map(bench.judged, default), strict=True)
        yield f"{JUDGED} of the default's pairs", list(before)
        yield "those that the encoder confirms", list(after)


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
    options = parser.parse_args()
    print("| Relation | Method | New pairs | Right | Wrong | Not listed ", end="")
    print("| Precision, listed | Precision, at least | Pages | Seconds |\n" + "|---" * 10 + "|")
    samples = []
    with adhoc.connect(":memory:", corpus=options.corpus) as session:
        for task in (t for t in TASKS if t.name in (options.relation or [t.name])):
            bench = Bench(session, task, options.reference, options.set or range(3))
            for method, outcomes in measures(bench, options.part or PARTS[:3]):
                print("|", " | ".join([task.name, method, *_figures(outcomes)]), "|", flush=True)
                unlisted = [row for each in outcomes for row in each.rows if row.verdict is None]
                samples += [(method, row) for row in _sample(unlisted, options.sample)]
    for method, row in samples:
        at = max(row.quote.find(row.pair[0]) - 60, 0)
        print(f"\n{method}: {' / '.join(row.pair)}: {row.quote[at : at + 150]}", end="")


if __name__ == "__main__":
    main()
