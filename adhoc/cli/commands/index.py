"""`adhoc index`."""

from adhoc.cli.options import CorpusPath, command
from adhoc.model.settings import Settings


@command()
def index(settings: Settings, path: CorpusPath) -> None:
    """Index a corpus now, not on its first use."""
    from contextlib import closing
    from dataclasses import replace

    from adhoc.cli.corpus_work import tell_skipped, tell_unread
    from adhoc.cli.live import watching
    from adhoc.cli.terminal import tell
    from adhoc.engine.resources import Resources
    from adhoc.model.plurals import counted

    with (
        closing(Resources(replace(settings, corpora=(path,), searches=()))) as resources,
        watching() as watch,
    ):
        [report] = resources.index(watch or (lambda _: None))
    work = f"{counted(report.files_read, 'file')} read now" if report.files_read else "up to date"
    tell(f"{counted(report.documents, 'document')} in {counted(report.files, 'file')}; {work}.")
    tell(f"The index is in {report.folder}", "dim")
    tell_skipped(report.skipped, report.skipped_count)
    tell_unread(resources.other_files, resources.gaps)
