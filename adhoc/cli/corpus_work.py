"""What the commands that go through a whole corpus share."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from adhoc.cli.live import watching
from adhoc.cli.summary import not_read, unreadable
from adhoc.cli.terminal import tell
from adhoc.engine import corpora
from adhoc.engine.report import SettingUp, Watcher
from adhoc.engine.resources import Resources
from adhoc.model.folders import expanded
from adhoc.model.page import Document, Skipped
from adhoc.model.relation import Relation
from adhoc.model.settings import Settings
from adhoc.session.scanning import relation_named, relations_named
from adhoc.session.session import Session, builtin_relations


def find_relations(names: Sequence[str], settings: Settings) -> list[Relation]:
    """Built-in relations, or the user's if their database exists. Never makes one."""
    return relations_named(names, _relations(names, settings))


def find_relation(name: str, settings: Settings) -> Relation:
    return relation_named(name, _relations([name], settings))


def _relations(names: Sequence[str], settings: Settings) -> Mapping[str, Relation]:
    relations = builtin_relations()
    if all(name.lower() in relations for name in names) or not settings.db.exists():
        return relations
    with Session(settings.db, settings) as session:
        return session.relations()


@contextmanager
def opened(corpus: Path, settings: Settings) -> Iterator[tuple[Resources, Watcher]]:
    """The resources for this corpus alone, and a display of the progress."""
    own = replace(settings, corpora=(corpus,), searches=())
    with closing(Resources(own)) as resources, watching() as watch:
        yield resources, watch or (lambda _: None)


def documents(corpus: Path, verb: str, watch: Watcher | None) -> Iterator[Document | Skipped]:
    def report(number: int, files_done: int, files: int) -> None:
        if watch:
            watch(SettingUp(f"{verb} {name}: document {number:,}", files_done, files))

    name = expanded(corpus).resolve().name
    return corpora.documents(corpus, report)


def print_record(record: Mapping[str, object]) -> None:
    # For a terminal, ASCII: JSON leaves the C1 controls as they are, and some terminals obey them.
    print(json.dumps(record, default=str, ensure_ascii=sys.stdout.isatty()))


def tell_unread(other_files: Counter[str], gaps: Counter[str]) -> None:
    for line in not_read(other_files, gaps):
        tell(line, "yellow")


def tell_skipped(skipped: Sequence[Skipped], count: int = 0, others: str = "") -> None:
    for line in unreadable(skipped, count or len(skipped), others):
        tell(line, "yellow")
