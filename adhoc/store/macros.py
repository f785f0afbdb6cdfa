"""entity_key as plain SQL, with the aliases inlined: a table look-up inside is far too slow."""

import re
from collections.abc import Mapping

from adhoc.model.relation import ColumnType
from adhoc.names.keys import (
    ENTITY_RULES,
    NAME_TYPES,
    ONE_WORD_PERSON,
    SPELLING_RULES,
    Rule,
    is_one_word_person,
)
from adhoc.store.aliases import Aliases
from adhoc.store.database import HOME, Database, literal

_MACROS = ("entity_key", "adhoc_match_key")


def create_macros(db: Database, aliases: Aliases, replace: bool = True) -> None:
    keys = {kind: _key(kind, aliases) for kind in NAME_TYPES}
    vouched = [key for key in aliases.shown[ColumnType.PERSON] if is_one_word_person(key)]
    ambiguous = f"regexp_full_match(k, {literal(ONE_WORD_PERSON)})"
    if vouched:
        ambiguous += f" AND k NOT IN ({', '.join(map(literal, vouched))})"
    # No key ends in a blank, so a one-word person's equals none.
    unmatched = _let(
        "k", keys[ColumnType.PERSON], f"CASE WHEN {ambiguous} THEN k || ' ' ELSE k END"
    )
    for name, bodies in zip(_MACROS, (keys, keys | {ColumnType.PERSON: unmatched}), strict=True):
        cases = " ".join(f"WHEN '{kind}' THEN {body}" for kind, body in bodies.items())
        complaint = literal(f"The type of {name} is one of: {', '.join(NAME_TYPES)}")
        db.run(
            f"CREATE {'OR REPLACE' if replace else ''} MACRO {HOME}.{name}(kind, spelling) AS"
            f" CASE kind {cases} ELSE error({complaint}) END"
        )


def _key(kind: ColumnType, aliases: Aliases) -> str:
    text = "replace(CAST(spelling AS VARCHAR), chr(0), '')"  # strip_accents stops at a NUL
    spelling = _apply(SPELLING_RULES[kind], f"lower(strip_accents({text}))")
    exact, whole = aliases.by_spelling[kind], aliases.by_key[kind]
    key = _apply(ENTITY_RULES[kind], "s" if exact else spelling)
    if whole:
        key = _let("k", key, f"coalesce({_map(whole)}[k], k)")
    return _let("s", spelling, f"coalesce({_map(exact)}[s], {key})") if exact else key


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


def _map(entries: Mapping[str, str]) -> str:
    return f"MAP {{{', '.join(f'{literal(k)}: {literal(v)}' for k, v in entries.items())}}}"
