from datetime import date
from pathlib import Path

import adhoc
from adhoc.model.mention import Mention
from adhoc.values.typed import typed_values

WEB = Path(__file__).parents[2] / "fixtures" / "web"
DAY = date(2025, 3, 4)


def connect(db=":memory:", extractor="Lookup"):
    return adhoc.connect(db, corpus=WEB, extractor=f"tests.lookup:{extractor}", within="60s")


def tell(session, relation, quote, url, found_after=1.0, **spans):
    """Stores a mention, as a run would."""
    with session.attached():
        store = session.store
        values = typed_values(store.relations()[relation], spans, quote, DAY)
        source = (quote, url, url, DAY, frozenset(), hash(url))
        mention = Mention(relation, values, 0.9, *source, held_on=DAY)
        store.commit(store.runs.start("a test"), found_after, [], [mention])


def deal(session, acquirer, acquired, page, status="announced", **spans):
    quote = f"{acquirer} has {status} a deal for {acquired}."
    spans |= {"acquirer": acquirer, "acquired": acquired, "status": status}
    tell(session, "acquisition", quote, f"https://news.example/{page}", **spans)


def stocked():
    """A session that only reads, with a few facts. The end of each address names its fact."""
    session = adhoc.connect(":memory:", corpus=WEB, within=0)
    deal(session, "Norvane", "Quillbase", "quillbase")
    deal(session, "Norvane", "Quillbase", "quillbase2", "completed")
    deal(session, "Norvane", "Zephyrine", "zephyrine")
    deal(session, "Halbrecht", "Fjellvik", "fjellvik")
    for product in ("Atlas", "Ledgerline"):
        quote, url = f"Norvane sells {product}.", f"https://news.example/{product.lower()}"
        tell(session, "company_product", quote, url, company="Norvane", product=product)
    quote, url = "Norvane employs 4,200 people.", "https://news.example/staff"
    tell(session, "company_employees_number", quote, url, company="Norvane", employees="4,200")
    quote, url = "Norvane was founded in 1998.", "https://news.example/founded"
    tell(session, "company_founded", quote, url, company="Norvane", year="1998")
    return session
