"""What the commands that go through a whole corpus share."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from adhoc.cli.summary import unreadable
from adhoc.cli.terminal import tell
from adhoc.engine.report import SettingUp, Watcher
from adhoc.model.errors import UsageError
from adhoc.model.page import Document, Skipped
from adhoc.model.relation import Relation
from adhoc.pages.corpus import corpus_files, read_file
from adhoc.session.session import Session, builtin_relations
from adhoc.session.settings import Settings
from adhoc.sql.suggestions import did_you_mean


def find_relation(name: str, settings: Settings) -> Relation:
    """A built-in relation, or one of the user's if their database exists. Never makes one."""
    relations = builtin_relations()
    if name.lower() not in relations and settings.db.exists():
        with Session(settings.db, settings.options) as session:
            relations = session.relations()
    for relation in relations.values():
        if relation.name.lower() == name.lower():
            return relation
    hint = did_you_mean(name, relations) or f" There are: {', '.join(relations)}"
    raise UsageError(f"no relation is called {name!r}.{hint}")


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


def tell_skipped(skipped: Sequence[Skipped]) -> None:
    for line in unreadable(skipped, len(skipped)):
        tell(line, "yellow")
