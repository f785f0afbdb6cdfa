"""Compares saved names as entities where DuckDB gives no tree, as for MERGE, PREPARE and macros.

Tokens show only a column's name. So a plain `a = b` is rewritten, and what else would compare the
names as text is refused.
"""

from adhoc.model.errors import AdhocError
from adhoc.names.keys import NAME_TYPES, word_set
from adhoc.sql.catalog import Catalog
from adhoc.sql.scopes import ENTITY_KEY
from adhoc.sql.statement_kinds import Outline
from adhoc.sql.tokens import depths

_EQUALS = ("=", "==", "<>", "!=")
_BEFORE_A_TEST = ("ON", "WHERE", "AND", "OR", "NOT", "WHEN", "HAVING", "SELECT", "AS", "(", ",")
_AFTER_A_TEST = ("AND", "OR", "THEN", "WHEN", "AS", "FROM", "ORDER", "LIMIT", ")", ",", ";", "")
_MERGES_ROWS = word_set("DISTINCT EXCEPT GROUP INTERSECT NATURAL PARTITION UNION")
_ENDS_SET = ("WHEN", "WHERE", "FROM", "RETURNING")


def with_entity_keys(outline: Outline, catalog: Catalog) -> str:
    """The statement, with both sides of each comparison of a saved name as keys."""
    keyed, sql = _NameComparisons(outline, catalog).keyed_sides(), outline.sql
    for first, last, kind in sorted(keyed, reverse=True):
        start, end = outline.tokens[first].start, outline.tokens[last].end
        sql = f"{sql[:start]} {ENTITY_KEY}('{kind}', {sql[start:end]}){sql[end:]}"
    return sql


class _NameComparisons:
    def __init__(self, outline: Outline, catalog: Catalog) -> None:
        self._verb, self._tokens = outline.verb, outline.tokens
        self._words = [*(token.word for token in self._tokens), "", "", ""]
        self._depths = depths(self._tokens)
        self._names = [token.unquoted.lower() if token.is_name else "" for token in self._tokens]
        self._kinds = catalog.saved_kinds_in(outline.sql)
        for place, name in enumerate(self._names[:-2]):
            if name in self._kinds and self._words[place + 1] == "AS":
                self._kinds[self._names[place + 2]] = self._kinds[name]

    def keyed_sides(self) -> list[tuple[int, int, str]]:
        """The first and last token of each side to wrap, and the kind of its key."""
        words = self._words
        if ENTITY_KEY not in self._names and (merging := _MERGES_ROWS.intersection(words)):
            raise self._refusal(f"names with {min(merging)}")
        sides = []
        for last, name in enumerate(self._names):
            if name not in self._kinds or words[last + 1] in (".", "("):
                continue
            first = self._first_of(last)
            signs = [place for place in (first - 1, last + 1) if words[place] in _EQUALS]
            tests = [self._sides(sign) for sign in signs if not self._assigns(sign)]
            kind = self._kinds[name]
            if None in tests or (tests and kind not in NAME_TYPES) or self._is_listed(first, last):
                raise self._refusal(self._tokens[last].text)
            sides += [(*side, kind) for test in filter(None, tests) for side in test]
        return list({side[:2]: side for side in sides}.values())

    def _first_of(self, last: int) -> int:
        """Where the dotted name, constant or parameter that ends here starts."""
        while self._words[last - 1] == ".":
            last -= 2
        return last - (self._words[last - 1] == "$")

    def _sides(self, sign: int) -> list[tuple[int, int]] | None:
        """None unless each is a dotted name, a constant or a parameter."""
        words, first = self._words, self._first_of(sign - 1)
        last = sign + 1 + (words[sign + 1] == "$")
        while words[last + 1] == ".":
            last += 2
        is_plain = words[first - 1] in _BEFORE_A_TEST and words[last + 1] in _AFTER_A_TEST
        return [(first, sign - 1), (sign + 1, last)] if is_plain and words[first] != ")" else None

    def _assigns(self, sign: int) -> bool:
        """Whether it is the `=` of an item after SET."""
        level = [self._words[i] for i in range(sign) if self._depths[i] == self._depths[sign]]
        clause = next((word for word in reversed(level) if word in ("SET", *_ENDS_SET)), "")
        return clause == "SET" and self._words[self._first_of(sign - 1) - 1] in ("SET", ",")

    def _is_listed(self, first: int, last: int) -> bool:
        """Whether a column stands before IN, in a CASE, or in the brackets of IN or USING."""
        words, depth = self._words, self._depths[first]
        if "IN" in (words[last + 1], words[last + 1 + (words[last + 1] == "NOT")]):
            return True
        opening = max((i for i in range(first) if self._depths[i] < depth), default=0)
        is_item = words[first - 1] in ("(", ",", "SELECT") and words[last + 1] in (")", ",", "FROM")
        is_list = words[opening] == "IN" or (words[opening] == "USING" and self._is_list(opening))
        return words[first - 1] == "CASE" or (is_item and depth > 0 and is_list)

    def _is_list(self, using: int) -> bool:
        """MERGE's first USING is followed by a query."""
        return self._words[using + 2] not in ("SELECT", "FROM", "WITH", "VALUES")

    def _refusal(self, what: str) -> AdhocError:
        return AdhocError(
            f"this {self._verb} would compare {what} as text, and miss other spellings. Write a"
            " plain a = b, or entity_key('company', x) on both sides, or use a view instead"
        )
