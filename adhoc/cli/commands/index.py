"""`adhoc index`."""

from adhoc.cli.options import CorpusPath, command
from adhoc.model.settings import Settings


@command()
def index(settings: Settings, path: CorpusPath) -> None:
    """Index a corpus now, not on its first use."""

    from adhoc.cli.corpus_work import opened, tell_skipped, tell_unread
    from adhoc.cli.terminal import tell
    from adhoc.model.plurals import counted

    with opened(path, settings) as (resources, watch):
        [report] = resources.index(watch)
    work = f"{counted(report.files_read, 'file')} read now" if report.files_read else "up to date"
    tell(f"{counted(report.documents, 'document')} in {counted(report.files, 'file')}; {work}.")
    tell(f"The index is in {report.folder}", "dim")
    tell_skipped(report.skipped, report.skipped_count)
    tell_unread(resources.other_files, resources.gaps)
