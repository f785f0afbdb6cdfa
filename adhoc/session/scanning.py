"""Turns the arguments of a scan into a request, or says what is wrong with them."""

import os
from collections.abc import Iterable, Mapping
from numbers import Real

from adhoc.engine.scan.report import ScanRequest
from adhoc.model.errors import UsageError
from adhoc.model.folders import expanded
from adhoc.model.relation import Relation
from adhoc.model.suggestions import did_you_mean

ALL = "all"
MOST_WORKERS = 1024


def relation_named(name: str, relations: Mapping[str, Relation]) -> Relation:
    for relation in relations.values():
        if relation.name.lower() == name.lower():
            return relation
    hint = did_you_mean(name, relations) or f" There are: {', '.join(relations)}"
    raise UsageError(f"no relation is called {name!r}.{hint}")


def relations_named(names: Iterable[str], relations: Mapping[str, Relation]) -> list[Relation]:
    """`all` stands for every relation that can be read, unless one has that name."""
    wanted: dict[str, Relation] = {}
    for name in names:
        if name.lower() == ALL and ALL not in map(str.lower, relations):
            wanted |= {r.name: r for r in relations.values() if r.patterns or not r.learned}
        else:
            relation = relation_named(name, relations)
            wanted[relation.name] = relation
    return list(wanted.values())


def scan_request(
    corpus: str | os.PathLike[str],
    relations: Iterable[Relation],
    share: float,
    extractor: str,
    workers: int | None,
    cluster: str | None,
) -> ScanRequest:
    from adhoc.pages.corpus import check_corpus  # its parsers stay off the start-up path

    if not (wanted := tuple(dict.fromkeys(relations))):
        raise UsageError("a scan needs at least one relation")
    if not (isinstance(share, Real) and 0 < float(share) <= 1):
        raise UsageError(
            f"the share must be above 0 and at most 1, as 0.1 for a tenth, not {share}"
        )
    if workers is not None and not (isinstance(workers, int) and 0 < workers <= MOST_WORKERS):
        raise UsageError(f"the number of workers must be from 1 to {MOST_WORKERS:,}, not {workers}")
    if workers is not None and cluster is not None:
        raise UsageError("a cluster brings its own workers: leave their number out")
    if cluster is not None and not cluster.strip():  # Dask would start a cluster of its own
        raise UsageError("the cluster's address is empty")
    path = expanded(corpus).resolve()
    check_corpus(path)
    return ScanRequest(path, wanted, float(share), extractor, workers, cluster)
