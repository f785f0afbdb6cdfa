"""`adhoc scan`."""

from typing import Annotated

import typer

from adhoc.cli.commands.extract import RelationNames
from adhoc.cli.exit_status import Status
from adhoc.cli.options import CorpusPath, command
from adhoc.model.settings import Settings

Share = Annotated[
    float,
    typer.Option(metavar="0..1", help="How much of the corpus's characters to read."),
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Processes on this machine. Default: one a core.")
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask scheduler's workers.")
]


@command("db", "extractor")
def scan(
    settings: Settings,
    path: CorpusPath,
    relation: RelationNames,
    share: Share = 0.5,
    workers: Workers = None,
    cluster: Cluster = None,
) -> Status:
    """Rank a whole corpus, and store the facts in its best share.

    Run it again to resume, to take up changed files, or to read a larger share.
    """
    from adhoc.cli.corpus_work import find_relations
    from adhoc.cli.scans import scan_watcher, tell_scan
    from adhoc.model.errors import AdhocError
    from adhoc.model.run import Stop
    from adhoc.session.scanning import scan_request
    from adhoc.session.session import Session

    # A wrong argument is told before a database is made.
    wanted = find_relations(relation, settings)
    scan_request(path, wanted, share, settings.extractor, workers, cluster)
    with Session(settings.db, settings) as session, scan_watcher() as watch:
        done = session.scan(path, relation, share, workers=workers, cluster=cluster, watch=watch)
    tell_scan(done, share)
    if done.stop_reason is Stop.INTERRUPTED:
        return Status.INTERRUPTED
    if not done.pages:
        raise AdhocError(f"{path} holds no document that could be read")
    return Status.ERROR if done.tally.passages_failed or done.changed else Status.DONE
