"""entity_key as plain SQL, with its look-ups inlined: a subquery inside is far too slow."""

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache

from adhoc.model.relation import ColumnType
from adhoc.names.keys import (
    ENTITY_RULES,
    NAME_TYPES,
    ONE_WORD_PERSON,
    PLAIN_LETTERS,
    SPELLING_RULES,
    Rule,
)
from adhoc.store.database import HOME, Database, literal
from adhoc.store.entity_keys import EntityKeys

_BUCKET_SIZE = 8


def create_macros(db: Database, keys: EntityKeys, replace: bool = True) -> None:
    vouched = keys.vouched_people()
    bodies = {kind: _key(kind, keys) for kind in NAME_TYPES}
    ambiguous = f"regexp_full_match(k, {literal(ONE_WORD_PERSON)})"
    if vouched:
        ambiguous += f" AND k NOT IN ({', '.join(map(literal, sorted(vouched)))})"
    # No key ends in a blank, so a one-word person's equals none.
    unmatched = _let("k", bodies[ColumnType.PERSON], f"if({ambiguous}, k || ' ', k)")
    for name, some in (("entity_key", bodies), ("adhoc_match_key", {ColumnType.PERSON: unmatched})):
        cases = " ".join(f"WHEN '{kind}' THEN {body}" for kind, body in some.items())
        complaint = literal(f"The type of {name} is one of: {', '.join(some)}")
        # error() would make the macro volatile, which PARTITION BY refuses.
        failure = f"CAST(CAST({complaint} AS INTEGER) AS VARCHAR)"
        db.run(
            f"CREATE {'OR REPLACE' if replace else ''} MACRO {HOME}.{name}(kind, spelling) AS"
            f" CASE kind {cases} ELSE {failure} END"
        )


def _key(kind: ColumnType, keys: EntityKeys) -> str:
    spelling = _apply(SPELLING_RULES[kind], _folded())
    exact, whole = keys.by_spelling(kind), keys.by_key(kind)
    key = _apply(ENTITY_RULES[kind], "s" if exact else spelling)
    if whole:
        key = _let("k", key, _look_up(whole, "k", otherwise="k"))
    return _let("s", spelling, _look_up(exact, "s", otherwise=key)) if exact else key


def _folded() -> str:
    single = {old: new for old, new in PLAIN_LETTERS.items() if len(new) == 1}
    text = f"translate(lower(strip_accents(t)), '{''.join(single)}', '{''.join(single.values())}')"
    for letter in sorted(PLAIN_LETTERS.keys() - single.keys()):
        text = f"replace({text}, '{letter}', '{PLAIN_LETTERS[letter]}')"
    given = "replace(CAST(spelling AS VARCHAR), chr(0), '')"  # strip_accents stops at a NUL
    return _let("t", given, f"CASE WHEN strlen(t) = length(t) THEN lower(t) ELSE {text} END")


def _apply(rules: tuple[Rule, ...], sql: str) -> str:
    for pattern, replacement in rules:
        if re.fullmatch("[ &a-z]+", pattern):
            sql = f"replace({sql}, {literal(pattern)}, {literal(replacement)})"
        else:
            sql = f"regexp_replace({sql}, {literal(pattern)}, {literal(replacement)}, 'g')"
    return sql


def _let(name: str, value: str, body: str) -> str:
    """Computes the value once, however often the body names it."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def _look_up(entries: Mapping[str, str], variable: str, otherwise: str) -> str:
    """A hash table in one string, because DuckDB binds a MAP slowly and searches it from its start.

    No key holds one of the separators. MD5 is the hash that every version of DuckDB agrees on.
    """
    mask = (1 << (len(entries) // _BUCKET_SIZE).bit_length()) - 1
    buckets = [""] * (mask + 1)
    for source, key in entries.items():
        buckets[_hash(source) & mask] += f"|{source}:{key}"
    bucket = literal(";".join(buckets))
    if mask:
        number = f"CAST(md5_number_lower({variable}) & CAST({mask} AS UBIGINT) AS INTEGER)"
        bucket = f"string_split({bucket}, ';')[{number} + 1]"
    rest = f"string_split({bucket}, '|' || {variable} || ':')[2]"
    return f"coalesce(string_split({rest}, '|')[1], {otherwise})"


@lru_cache(maxsize=1 << 18)
def _hash(text: str) -> int:
    """DuckDB's md5_number_lower."""
    raw = hashlib.md5(text.encode(errors="replace"), usedforsecurity=False).digest()
    return int.from_bytes(raw[8:], "little")
