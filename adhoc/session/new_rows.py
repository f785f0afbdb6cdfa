"""Tells the rows that a statement has returned before from those that are news."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from adhoc.session.result import Question, Result
from adhoc.session.tracing import Facts, Row, bound, comparable, facts_behind, rows_before_turning
from adhoc.sql.incidental import incidental_columns
from adhoc.sql.tokens import parameters_in, tokenize
from adhoc.store.database import digest, to_json
from adhoc.store.store import Store

_MOST_FORMS = 256


def statement_key(question: Question) -> str:
    """Layout, comments, the case of words and WITHIN make no other statement; parameters do."""
    words = [token.word if token.is_name else token.text for token in tokenize(question.sql)]
    return to_json([words, sorted(parameters_in(question.sql, question.params).items())])


def row_hashes(result: Result, store: Store) -> list[int]:
    """Where a row has columns about its sources, the ids of its facts stand in for those.

    A row that was returned in another spelling or direction, or before an upgrade gave it more
    columns, is remembered under its present hash from now on.
    """
    with result.rows() as relation:
        rows = comparable(relation)
    binding = bound(result.question, store) if result.question else None
    incidental = incidental_columns(binding, result.columns, store.relations().values())
    turned = rows_before_turning(result, store)
    facts = facts_behind(result, store) if any(incidental) or turned else [()] * len(rows)
    hashes = [_hash(row, incidental, own) for row, own in zip(rows, facts, strict=True)]
    if result.question and (seen := store.history.returned(key := statement_key(result.question))):
        earlier = _EarlierForms(result.columns, incidental, facts, store)
        renewed = {
            each: old
            for each, row, own in zip(hashes, rows, facts, strict=True)
            if each not in seen
            for form in (row, *turned.get(frozenset(own), ()))
            for old in seen.intersection(earlier.hashes(form, own))
        }
        store.history.remember(key, renewed, instead_of=set(renewed.values()).difference(hashes))
    return hashes


def _hash(row: Sequence[object], incidental: Sequence[bool], facts: Sequence[int]) -> int:
    if not (facts and any(incidental)):
        return digest(row)
    return digest([v for v, skip in zip(row, incidental, strict=True) if not skip], sorted(facts))


class _EarlierForms:
    def __init__(
        self, columns: Sequence[str], incidental: list[bool], facts: Sequence[Facts], store: Store
    ) -> None:
        self._incidental = incidental
        self._spellings = store.history.former_spellings()
        new = store.history.new_columns()
        self._old_places = [place for place, name in enumerate(columns) if name not in new]
        self._of_new_columns: set[int] = set()
        for relation in store.relations().values():
            if relation.summary and relation.summary.name in new.intersection(columns):
                self._of_new_columns.update(store.givers(relation.name, set().union(*facts)))

    def hashes(self, row: Row, facts: Facts) -> Iterator[int]:
        old_flags = [self._incidental[place] for place in self._old_places]
        old_facts = [fact for fact in facts if fact not in self._of_new_columns]
        for cells in islice(product(*map(self._spelt, row)), _MOST_FORMS):
            yield _hash(cells, self._incidental, facts)
            if len(self._old_places) < len(row):
                yield _hash([cells[place] for place in self._old_places], old_flags, old_facts)

    def _spelt(self, text: str) -> list[str]:
        forms = [text]
        for form in forms:
            forms += [old for old in self._spellings.get(form, ()) if old not in forms]
        return forms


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
