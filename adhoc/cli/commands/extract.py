"""`adhoc extract`."""

import sys
import time
from contextlib import closing, nullcontext
from typing import Annotated

import typer

from adhoc.cli.options import CorpusPath, command
from adhoc.model.settings import Settings

READERS_A_PARSER = 2

RelationNames = Annotated[
    list[str],
    typer.Option("--relation", metavar="NAME", help="A relation to extract, or all. Repeatable."),
]


@command("db", "extractor")
def extract(settings: Settings, path: CorpusPath, relation: RelationNames) -> None:
    """Read all of a corpus, and print each mention as JSONL.

    Nothing is ranked, skipped or stored. With several relations, each line names its own.
    """
    from adhoc.cli import summary
    from adhoc.cli.corpus_work import (
        documents,
        find_relations,
        print_record,
        tell_skipped,
        tell_unread,
    )
    from adhoc.cli.live import watching
    from adhoc.cli.terminal import tell
    from adhoc.engine import corpora
    from adhoc.engine.report import Tally
    from adhoc.engine.workers import Pool, cores
    from adhoc.extract.registry import check_extractor, extractor_for
    from adhoc.model.errors import AdhocError
    from adhoc.model.folders import expanded
    from adhoc.model.page import Skipped
    from adhoc.model.plurals import counted
    from adhoc.pages.corpus import passed_over

    wanted = find_relations(relation, settings)
    skipped: list[Skipped] = []
    tally, mentions, passages = Tally(), 0, 0
    # On a terminal the rows show the progress, and a bar would be drawn over them.
    progress = nullcontext() if sys.stdout.isatty() else watching()
    parsers, readers = Pool(1 + cores() // READERS_A_PARSER), Pool(cores())
    with closing(parsers), closing(readers), progress as watch:
        items = documents(path, "Reading", watch)
        for name in {extractor_for(each, settings.extractor) for each in wanted}:
            check_extractor(name)
        started = time.monotonic()
        for item in corpora.extract(parsers, readers, settings.extractor, wanted, items, tally):
            if isinstance(item, Skipped):
                skipped.append(item)
                continue
            for each in (m for found in (item.stated.mentions, *item.mentions) for m in found):
                named = {"relation": each.relation} if len(wanted) > 1 else {}
                source = {"confidence": each.confidence, "quote": each.quote, "url": each.url}
                print_record({"id": item.page.id, **named, **each.values, **source})
                mentions += 1
            sys.stdout.flush()
            if not item.passages:
                skipped.append(Skipped(item.page.url, "no text"))
            tally.pages_read += bool(item.passages)
            tally.gaps.update(item.page.gaps)
            passages += len(item.passages)
    tell(
        f"{counted(mentions, 'mention')} in {counted(tally.pages_read, 'document')} "
        f"({counted(passages, 'passage')}), in {time.monotonic() - started:.1f} s."
    )
    tell_skipped(skipped)
    tell_unread(passed_over(expanded(path)), tally.gaps)
    if tally.answers_dropped:
        tell(summary.dropped(tally.answers_dropped), "yellow")
    if tally.passages_failed:
        raise AdhocError(f"the extractor failed on {counted(tally.passages_failed, 'passage')}")
    if not tally.pages_read:
        raise AdhocError(f"{path} holds no document that could be read")
