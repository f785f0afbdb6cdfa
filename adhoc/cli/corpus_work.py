"""What the commands that go through a whole corpus share."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from adhoc.cli.summary import unreadable
from adhoc.cli.terminal import tell
from adhoc.engine.report import SettingUp, Watcher
from adhoc.model.page import Document, Skipped
from adhoc.model.relation import Relation
from adhoc.pages.corpus import corpus_files, read_file
from adhoc.session.scanning import relation_named
from adhoc.session.session import Session, builtin_relations
from adhoc.session.settings import Settings


def find_relation(name: str, settings: Settings) -> Relation:
    """A built-in relation, or one of the user's if their database exists. Never makes one."""
    relations = builtin_relations()
    if name.lower() not in relations and settings.db.exists():
        with Session(settings.db, settings.options) as session:
            relations = session.relations()
    return relation_named(name, relations)


def documents(corpus: Path, verb: str, watch: Watcher | None) -> Iterator[Document | Skipped]:
    """Reports progress by the file. A missing or empty corpus is an error at once."""
    corpus = corpus.expanduser().resolve()
    files = corpus_files(corpus)

    def each() -> Iterator[Document | Skipped]:
        count = 0
        for done, file in enumerate(files):
            for document in read_file(file, corpus):
                count += 1
                if watch:
                    watch(SettingUp(f"{verb} {corpus.name}: document {count:,}", done, len(files)))
                yield document

    return each()


def print_record(record: Mapping[str, object]) -> None:
    # For a terminal, ASCII: JSON leaves the C1 controls as they are, and some terminals obey them.
    print(json.dumps(record, default=str, ensure_ascii=sys.stdout.isatty()))


def tell_skipped(skipped: Sequence[Skipped], count: int = 0, others: str = "") -> None:
    for line in unreadable(skipped, count or len(skipped), others):
        tell(line, "yellow")
