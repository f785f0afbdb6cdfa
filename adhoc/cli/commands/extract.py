"""`adhoc extract`."""

import sys
import time
from collections import Counter
from contextlib import closing, nullcontext

from adhoc.cli.options import CorpusPath, RelationName, command
from adhoc.session.settings import Settings

READERS_A_PARSER = 2


@command("db", "extractor")
def extract(settings: Settings, path: CorpusPath, relation: RelationName) -> None:
    """Read all of a corpus, and print each mention as JSONL.

    Nothing is ranked, skipped or stored.
    """
    from adhoc.cli import summary
    from adhoc.cli.corpus_work import documents, find_relation, print_record, tell_skipped
    from adhoc.cli.live import watching
    from adhoc.cli.terminal import tell
    from adhoc.engine import corpora
    from adhoc.engine.workers import Pool, cores
    from adhoc.extract.registry import check_extractor, extractor_for
    from adhoc.model.errors import AdhocError
    from adhoc.model.page import Skipped
    from adhoc.model.plurals import counted

    wanted = find_relation(relation, settings)
    name = extractor_for(wanted, settings.extractor)
    skipped: list[Skipped] = []
    counts: Counter[str] = Counter()
    # On a terminal the rows show the progress, and a bar would be drawn over them.
    progress = nullcontext() if sys.stdout.isatty() else watching()
    parsers, readers = Pool(1 + cores() // READERS_A_PARSER), Pool(cores())
    with closing(parsers), closing(readers), progress as watch:
        items = documents(path, "Reading", watch)
        check_extractor(name)
        started = time.monotonic()
        for item in corpora.extract(parsers, readers, name, wanted, items):
            if isinstance(item, Skipped):
                skipped.append(item)
                continue
            mentions = [mention for found in item.mentions for mention in found]
            for each in mentions:
                source = {"confidence": each.confidence, "quote": each.quote, "url": each.url}
                print_record({"id": item.page.id, **each.values, **source})
            sys.stdout.flush()
            if not item.passages:
                skipped.append(Skipped(item.page.url, "no text"))
            counts.update(pages=bool(item.passages), passages=len(item.passages))
            counts.update(mentions=len(mentions), failed=item.failed, dropped=item.dropped)
    tell(
        f"{counted(counts['mentions'], 'mention')} in {counted(counts['pages'], 'document')} "
        f"({counted(counts['passages'], 'passage')}), in {time.monotonic() - started:.1f} s."
    )
    tell_skipped(skipped)
    if counts["dropped"]:
        tell(summary.dropped(counts["dropped"]), "yellow")
    if not counts["pages"]:
        raise AdhocError(f"{path} holds no document that could be read")
    if counts["failed"]:
        raise AdhocError(f"the extractor failed on {counted(counts['failed'], 'passage')}")
