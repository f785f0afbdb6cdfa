import zlib
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import adhoc
from adhoc.model.mention import Mention
from adhoc.sql.statements import parse, split_script
from adhoc.store.store import Store
from adhoc.values.typed import typed_values


def relation(text):
    return parse(text).relation


@cache
def builtins():
    script = Path(adhoc.__file__).with_name("builtin.sql").read_text()
    return {r.name: r for r in (relation(s.text) for s in split_script(script))}


def open_store(path=":memory:", **options):
    store = Store(path, **options)
    store.install(builtins().values())
    return store


def mention(
    of, page, *, on=None, held=None, present=None, stated=False, confidence=0.9, quote=None,
    story=None, corpus=None, **spans,
):  # fmt: skip
    """`on` is the page's date. Without `held`, a mention on a dated page is in the present."""
    definition = builtins()[of] if isinstance(of, str) else of
    quote = quote or f"Said on {page}."
    published = date.fromisoformat(on) if on else None
    url = f"https://news.example/{page}"
    present = bool(on and not held) if present is None else present
    held_on = date.fromisoformat(held) if held else published if present else None
    values = typed_values(definition, spans, quote, published)
    values |= {column.name: held_on for column in definition.columns if column.as_of}
    story = zlib.crc32((story or page).encode())
    context = frozenset({"pump", page})
    return Mention(
        definition.name, values, confidence, quote, url, url, published, context, story, corpus,
        held_on=held_on, present=present, stated=stated,
    )  # fmt: skip


def ago(years):
    return (date.today() - timedelta(days=round(365 * years))).isoformat()


def deal(page, acquirer="Vantor AG", acquired="Lumetra", **rest):
    return mention("acquisition", page, acquirer=acquirer, acquired=acquired, **rest)


def add(store, *mentions):
    return store.commit(1, 0.5, [], mentions)


def rows(store, sql, *parameters):
    return store.connection.execute(sql, parameters).fetchall()


def write(store, sql, *parameters):
    rows(store, sql, *parameters)
    store.refresh()
