"""A scan's progress and summary, in words."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from adhoc.cli.corpus_work import tell_skipped, tell_unread
from adhoc.cli.live import time_span, watching
from adhoc.cli.summary import dropped
from adhoc.cli.terminal import tell
from adhoc.engine.report import SettingUp
from adhoc.engine.scan.report import Scan, ScanProgress, ScanWatcher
from adhoc.model.plurals import counted
from adhoc.model.run import Stop
from adhoc.session.text import plain_line

LOG_SECONDS = 30  # between lines, where stderr is no terminal
LISTED = 100


@contextmanager
def scan_watcher() -> Iterator[ScanWatcher]:
    logged = time.monotonic()
    with watching() as draw:

        def watch(progress: ScanProgress) -> None:
            nonlocal logged
            if progress.total < 1:
                return
            done = min(progress.done, progress.total)
            if draw:
                draw(SettingUp(_in_words(progress), int(done), int(progress.total)))
            elif time.monotonic() >= logged + LOG_SECONDS:
                logged = time.monotonic()
                tell(f"{done / progress.total:4.0%} {_in_words(progress)}")

        yield watch


def _in_words(progress: ScanProgress) -> str:
    words = [progress.step.capitalize()]
    if progress.seconds_left is not None:
        words.append(f"about {time_span(progress.seconds_left)} left")
    if progress.step == "reading":
        words.append(counted(progress.new_facts, "new fact"))
    return ", ".join(words)


def tell_scan(scan: Scan, share: float) -> None:
    tally, facts = scan.tally, counted(scan.new_facts, "new fact")
    took = f"{scan.seconds:.1f} s" if scan.seconds < 60 else time_span(scan.seconds)
    if scan.stop_reason is Stop.INTERRUPTED:
        tell(f"Interrupted after {took}: {facts}. The same command goes on from here.")
    elif scan.changed:
        files = plain_line(", ".join(scan.changed[:3])) + (
            " and others" if scan.changed[3:] else ""
        )
        tell(f"Stopped after {took}: {facts}. These files keep changing: {files}.", "red")
        tell("The same command reads what is new in them.")
    else:
        part = "all" if share == 1 else f"the best {100 * share:g}%"
        tell(f"Scanned {part} of {counted(scan.pages, 'page')} in {took}: {facts}.")
    known = f", {tally.passages_known:,} known from before" if tally.passages_known else ""
    tell(
        f"This run: {counted(scan.pages_seen, 'page')} ranked, {scan.pages_read:,} read "
        f"({counted(tally.passages_read, 'passage')}{known}).",
        "dim",
    )
    tell_skipped(scan.skipped[:LISTED], scan.skipped_count, ", in the table `unreadable`")
    tell_unread(tally.other_files, tally.gaps)
    if tally.passages_failed:
        failed = counted(tally.passages_failed, "passage")
        tell(f"The extractor failed on {failed}, which the same command tries again.", "red")
    if tally.answers_dropped:
        tell(dropped(tally.answers_dropped), "yellow")
    if scan.untrained and share < 1:
        names = ", ".join(scan.untrained)
        tell(f"The ranking for {names} is a guess from keywords: `adhoc train` fits one.", "yellow")
