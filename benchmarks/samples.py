"""Random rows and merged names, to be judged by reading: python -m benchmarks.samples COMMAND"""

import random
from itertools import combinations
from pathlib import Path

import typer

import adhoc
from adhoc.engine import tasks
from adhoc.engine.corpora import parsed
from adhoc.experiments.retrieval import Retriever
from adhoc.extract.mentions import mentions_on
from adhoc.model.page import is_reserved
from adhoc.model.relation import Relation
from adhoc.pages.passages import split
from training.predictors import workbench

app = typer.Typer()


@app.command()
def rows(corpus: Path, count: int = 20, pages: int = 60, longest: int = 60) -> None:
    """From a scan of the reserved pages that benchmarks.predictors reads, whose cache it shares."""

    def sample(relation: Relation) -> None:
        documents = Retriever(bench.resources, is_reserved).documents(relation.keywords, pages)
        everything = [
            (page, passage)
            for _, page in parsed(bench.resources.parsers, documents, rough=False)
            for passage in split(page)[:longest]
        ]
        facts = bench.labeller.label(relation, [p for _, p in everything], lambda _: None).facts
        holding = [each for each, found in zip(everything, facts, strict=True) if found]
        chosen = rng.sample(holding, min(len(holding), count + count // 2))
        read = bench.resources.readers.submit(
            tasks.read, "neural", relation, [p for _, p in chosen]
        )
        mentions = [
            (page, mention)
            for (page, passage), found in zip(chosen, read.result()[0].findings, strict=True)
            for mention in mentions_on(page, relation, [(passage, found)])
        ]
        print(f"\n{relation.name}")
        for page, mention in rng.sample(mentions, min(len(mentions), count)):
            keys = " > ".join(str(mention.values[key.name]) for key in relation.keys)
            print(f"{keys} | {page.title[:40]} | {mention.quote}")

    rng = random.Random(0)
    with workbench(corpus, "neural") as bench:
        bench.for_each(None, sample)


@app.command()
def merges(databases: list[Path], count: int = 200) -> None:
    """Pairs of spellings that the runs in these databases took for one entity."""
    spellings: dict[tuple[str, str], set[str]] = {}
    for database in databases:
        with adhoc.connect(database) as session:
            for relation in session.relations().values():
                for key in (key for key in relation.keys if key.type.is_entity):
                    found = session.sql(
                        "SELECT entity_key($type, name), name FROM (SELECT fields->>$key AS name"
                        " FROM evidence WHERE relation = $relation)",
                        {"type": str(key.type), "key": key.name, "relation": relation.name},
                    )
                    for entity, name in found.fetchall():
                        spellings.setdefault((key.type, entity), set()).add(name)
    pairs = [pair for own in spellings.values() for pair in combinations(sorted(own), 2)]
    for pair in random.Random(0).sample(sorted(pairs), min(len(pairs), count)):
        print(*pair, sep=" = ")


if __name__ == "__main__":
    app()
