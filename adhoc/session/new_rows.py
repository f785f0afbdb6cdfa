"""Tells the rows that a statement has returned before from those that are news."""

from collections.abc import Sequence
from dataclasses import replace

from adhoc.session.result import Question, Result
from adhoc.session.tracing import bound, comparable, facts_behind
from adhoc.sql.incidental import incidental_columns
from adhoc.sql.tokens import parameters_in, tokenize
from adhoc.store.database import digest, to_json
from adhoc.store.store import Store


def statement_key(question: Question) -> str:
    """Layout, comments, the case of words and WITHIN make no other statement; parameters do."""
    words = [token.word if token.is_name else token.text for token in tokenize(question.sql)]
    return to_json([words, sorted(parameters_in(question.sql, question.params).items())])


def row_hashes(result: Result, store: Store) -> list[int]:
    """Where a row has columns about its sources, the ids of its facts stand in for those."""
    with result.rows() as relation:
        rows = comparable(relation)
    binding = bound(result.question, store) if result.question else None
    incidental = incidental_columns(binding, result.columns, store.relations().values())
    if not any(incidental):
        return [digest(row) for row in rows]
    return [
        digest([v for v, skip in zip(row, incidental, strict=True) if not skip], sorted(facts))
        if facts
        else digest(row)
        for row, facts in zip(rows, facts_behind(result, store), strict=True)
    ]


def with_rows(result: Result, places: Sequence[int]) -> Result:
    """Only these rows, counted from 0."""
    with result.rows() as relation:
        kept = (
            relation.project("*, row_number() OVER () - 1 AS adhoc_place")
            .filter(f"adhoc_place IN (SELECT unnest('{to_json(places)}'::BIGINT[]))")
            .order("adhoc_place")
            .project("* EXCLUDE (adhoc_place)")
        )
        return replace(result, relation=kept.materialize())
