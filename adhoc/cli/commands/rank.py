"""`adhoc rank`."""

import sys
from contextlib import closing

from adhoc.cli.options import CorpusPath, RelationName, command
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.settings import Settings, Strategy


@command("db", "strategy", "extractor")
def rank(settings: Settings, path: CorpusPath, relation: RelationName) -> None:
    """Print each document's score as JSONL, best first.

    The score is that of its best sentence. --strategy pages uses the thesis's model.
    """
    from adhoc.cli.corpus_work import documents, find_relation, opened, print_record, tell_skipped
    from adhoc.cli.terminal import tell
    from adhoc.engine import corpora
    from adhoc.engine.workers import Pool, cores
    from adhoc.model.plurals import counted

    if settings.strategy is Strategy.SEARCH:
        raise UsageError("the strategy search gives no scores: rank with passages or pages")
    wanted = find_relation(relation, settings)
    with opened(path, settings) as (resources, watch), closing(Pool(cores())) as pool:
        ranker = resources.ranker(wanted)
        ranking = corpora.rank(pool, ranker.model, documents(path, "Ranking", watch))
    for id, score in ranking.scores:
        print_record({"id": id, "score": score})
    sys.stdout.flush()
    tell(f"Ranked {counted(len(ranking.scores), 'document')} with the {ranker.origin} predictor.")
    tell_skipped(ranking.skipped)
    if not ranking.scores:
        raise AdhocError(f"{path} holds no document that could be read")
