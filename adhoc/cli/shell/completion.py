"""What may come next in typed text. Pure: the names are handed in."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

KEYWORDS = (
    *("SELECT", "FROM", "WHERE", "JOIN", "LEFT JOIN", "ON", "USING", "AND", "OR", "NOT", "IN"),
    *("IS NULL", "IS NOT NULL", "BETWEEN", "LIKE", "ILIKE", "DISTINCT", "AS", "GROUP BY"),
    *("ORDER BY", "DESC", "HAVING", "LIMIT", "UNION ALL", "WITH", "WITHIN", "CONTINUE", "EXPLAIN"),
    *("DESCRIBE", "COPY", "INSERT INTO", "VALUES", "DELETE FROM", "CREATE RELATION"),
    *("CREATE TABLE", "CREATE VIEW", "DROP RELATION", "KEYWORDS", "ASK"),
    *("LEARN RELATION", "ITERATIONS"),
)
FUNCTIONS = ("about(", "count(", "list(", "sum(")

_SKIPPED = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*\n|/\*.*?\*/|(?P<open>'|"|--|/\*)|;""", re.S)
_COMPARED = re.compile(r"(\w+)\s*(?:=|<>|!=|(?:\bNOT\s+)?\bIN\s*\((?:\s*'[^']*'\s*,)*)\s*$", re.I)
_BEFORE_TABLE = re.compile(r"\b(?:FROM|JOIN|INTO|DESCRIBE|UPDATE|TABLE|RELATION)\s+$", re.I)
_LOOK_BACK = 300


@dataclass(frozen=True)
class Vocabulary:
    tables: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each one's columns."""
    choices: Mapping[tuple[str, str], Sequence[str]] = field(default_factory=dict)
    """An ENUM's values, by table and column."""
    commands: Mapping[str, str] = field(default_factory=dict)
    """Each dot command's argument, as its help names it."""
    settings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Those that can be changed, with values to offer."""


@dataclass(frozen=True)
class Suggestions:
    typed: str = ""
    """The text before the cursor that a word replaces."""
    words: tuple[str, ...] = ()
    wants_file: bool = False


def suggest(text: str, cursor: int, known: Vocabulary) -> Suggestions:
    before = text[:cursor]
    if before.lstrip().startswith("."):
        return _in_dot_command(before.lstrip(), known)
    start, opened = 0, None
    for match in _SKIPPED.finditer(before):
        if match["open"]:
            opened = match
            break
        start = match.end() if match[0] == ";" else start
    statement = before[start:] + text[cursor:].partition(";")[0]
    tables = [word for word in re.findall(r"\w+", statement.lower()) if word in known.tables]
    if opened:
        values = _values(before[: opened.start()], tables, known) if opened[0] == "'" else []
        return _matching(before[opened.start() :], values)
    recent = before[-_LOOK_BACK:]
    word = re.split(r"\W", recent)[-1]
    lead = recent.removesuffix(word)
    if lead.endswith("."):
        owner = re.split(r"\W", lead[:-1])[-1]
        return _matching(word, known.tables.get(_table_of(owner, statement, known), ()))
    if _BEFORE_TABLE.search(lead):
        return _matching(word, sorted(known.tables))
    if not word and (values := _values(lead, tables, known)):
        return _matching(word, values)
    columns = [column for table in tables or known.tables for column in known.tables[table]]
    keywords = [keyword.lower() if word.islower() else keyword for keyword in KEYWORDS]
    if not before[start:].removesuffix(word).strip():
        return _matching(word, keywords)
    return _matching(word, [*columns, *keywords, *FUNCTIONS] if tables else [*keywords, *columns])


def _in_dot_command(before: str, known: Vocabulary) -> Suggestions:
    name, space, argument = before.partition(" ")
    if not space:
        return _matching(name, known.commands)
    *done, word = re.split(" +", argument.lstrip())
    match known.commands.get(name, "").partition(" ")[0], done:
        case "FILE", _:
            return Suggestions(argument.lstrip(), wants_file=True)
        case "TABLE", []:
            return _matching(word, sorted(known.tables))
        case "FORMAT", []:
            return _matching(word, known.settings["format"])
        case "SETTING", []:
            return _matching(word, known.settings)
        case "SETTING", [setting]:
            return _matching(word, known.settings.get(setting, ()))
    return Suggestions()


def _values(lead: str, tables: Sequence[str], known: Vocabulary) -> list[str]:
    if not (compared := _COMPARED.search(lead[-_LOOK_BACK:])):
        return []
    return [
        "'" + value.replace("'", "''") + "'"
        for table in tables
        for value in known.choices.get((table, compared[1].lower()), ())
    ]


def _table_of(alias: str, statement: str, known: Vocabulary) -> str:
    named = re.findall(rf"\b(\w+)\s+(?:AS\s+)?{alias}\b(?!\.)", statement, re.I)
    return next((name.lower() for name in named if name.lower() in known.tables), alias.lower())


def _matching(typed: str, words: Iterable[str]) -> Suggestions:
    fitting = (word for word in words if word.lower().startswith(typed.lower()))
    return Suggestions(typed, tuple(dict.fromkeys(fitting)))
