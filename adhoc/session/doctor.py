"""Checks each part that a query needs, and says how to mend it."""

import asyncio
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from adhoc.engine import tasks
from adhoc.engine.resources import Resources
from adhoc.extract.registry import check_extractor
from adhoc.model.errors import AdhocError
from adhoc.model.folders import cache_folder, data_folder
from adhoc.model.page import Passage, Skipped
from adhoc.model.settings import Settings
from adhoc.pages.corpus import corpus_files, read_file
from adhoc.search.protocol import KeywordQuery, Results, SearchBackend
from adhoc.search.registry import chosen_searches, open_backend
from adhoc.session.session import Session, builtin_relations

SEARCH_SECONDS = 15.0
READ_SECONDS = 120.0
CONTACT_REMEDY = (
    "set ADHOC_CONTACT, or contact in your adhoc.toml, to your email address. "
    "Wikipedia, the SEC and the sites that adhoc fetches pages from will see it"
)
SAMPLE = Passage("", "", "Norvane Systems has acquired Quillbase for $310 million.")


@dataclass(frozen=True)
class Check:
    subject: str
    detail: str
    remedy: str | None = None
    """None when all is well."""


def examine(settings: Settings) -> Iterator[Check]:
    """Makes no database. The model is downloaded if need be, and each backend gets one search."""
    yield _check(
        "database",
        partial(_database, settings),
        "name another file with --db, or close the program that holds this one",
    )
    for subject, folder in (("cache", cache_folder()), ("data", data_folder())):
        remedy = f"set ADHOC_{subject.upper()}_DIR to a folder that you can write to"
        yield _check(f"{subject} folder", partial(_folder, folder), remedy)
    # The backends are opened one by one below, so that a wrong one hides no other fault.
    with closing(Resources(replace(settings, corpora=(Path(),), searches=()))) as resources:
        yield from _extraction(resources)
    for corpus in settings.corpora:
        remedy = "give --corpus a file or folder of documents, such as .html, .pdf or .docx"
        yield _check("corpus", partial(_corpus, corpus), remedy)
    for spec in chosen_searches(settings):
        remedy = "check its URL, its key and the network, or choose another with --search"
        check = _check("search", partial(_search, spec, settings.contact), remedy)
        yield replace(check, remedy=CONTACT_REMEDY) if "ADHOC_CONTACT" in check.detail else check


def _check(subject: str, test: Callable[[], str], remedy: str) -> Check:
    try:
        return Check(subject, test())
    except (AdhocError, OSError) as error:
        return Check(subject, str(error), remedy)


def _database(settings: Settings) -> str:
    db = settings.db
    if str(db) == ":memory:":
        return "in memory, so nothing is kept"
    if not db.exists():
        if not (db.parent.is_dir() and os.access(db.parent, os.W_OK)):
            raise AdhocError(f"{db} cannot be made: its folder is missing or read-only")
        return f"{db} will be made by the first statement"
    with Session(db, settings) as session:
        [(facts, runs)] = session.sql(
            "SELECT count(DISTINCT fact_id), (SELECT count(*) FROM runs) FROM evidence"
        ).fetchall()
    if not all(os.access(path, os.W_OK) for path in (db, db.parent)):
        raise AdhocError(f"{db} or its folder is read-only, so no new fact can be stored")
    return f"{db}; facts: {facts:,}, runs: {runs:,}"


def _folder(folder: Path) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder):
        return str(folder)


def _extraction(resources: Resources) -> Iterator[Check]:
    name = resources.settings.extractor
    yield _check(
        "predictors",
        partial(_predictors, resources),
        f"delete the file named, or train it again; yours are in {data_folder()}",
    )
    if name == "neural":
        remedy = "connect to the network once, or set ADHOC_BASE_MODEL to a folder with a copy"
        yield (model := _check("model", _model, remedy))
        if model.remedy:
            return
    remedies = {
        "neural": f"delete {cache_folder() / 'models'}, and the model is converted again",
        "llm": "check ADHOC_LLM_URL, ADHOC_LLM_MODEL and ADHOC_LLM_KEY, and that the server runs",
    }
    remedy = remedies.get(name, "give --extractor the module:attr of a working extractor")
    yield _check("extractor", partial(_extractor, resources), remedy)


def _predictors(resources: Resources) -> str:
    origins = [str(resources.ranker(each).origin) for each in builtin_relations().values()]
    return ", ".join(f"{origins.count(origin)} {origin}" for origin in dict.fromkeys(origins))


def _model() -> str:
    check_extractor("neural")
    return f"converted in {cache_folder() / 'models'}"


def _extractor(resources: Resources) -> str:
    name, relation = resources.settings.extractor, builtin_relations()["acquisition"]
    check_extractor(name)
    reading = resources.readers.submit(tasks.read, name, relation, [SAMPLE], limit=READ_SECONDS)
    [findings] = reading.result()[0].findings
    if findings is None:
        raise AdhocError(f"{name} failed on a sample sentence")
    if not findings and ":" not in name:  # a user's own may know other relations only
        raise AdhocError(f"{name} did not find the deal in a sample sentence")
    return f"{name} read a sample sentence, and found {'the' if findings else 'no'} deal"


def _corpus(corpus: Path) -> str:
    corpus = corpus.resolve()
    files = corpus_files(corpus)
    if all(isinstance(each, Skipped) for file in files for each in read_file(file, corpus)):
        raise AdhocError(f"{corpus} holds no document that can be read")
    return f"{corpus}; files: {len(files):,}"


def _search(spec: str, contact: str) -> str:
    backend = open_backend(spec, contact)
    # Not asyncio.run, which would wait for a name look-up that is stuck on its thread.
    with closing(asyncio.new_event_loop()) as loop:
        results = loop.run_until_complete(_ask(backend))
    if results.warning:
        raise AdhocError(results.warning)
    return f"{backend.name} answered; hits for 'acquired': {len(results.hits):,}"


async def _ask(backend: SearchBackend) -> Results:
    try:
        async with asyncio.timeout(SEARCH_SECONDS):
            return await backend.search(KeywordQuery(keywords=("acquired",)))
    except TimeoutError:
        raise AdhocError(f"{backend.name}: no answer within {SEARCH_SECONDS:g} s") from None
    finally:
        await backend.aclose()
