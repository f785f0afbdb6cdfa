"""What a run did and did not do, in words. A failure never reads as "nothing found"."""

from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from adhoc.cli.terminal import tell
from adhoc.engine.report import Run
from adhoc.model.page import Skipped
from adhoc.model.plurals import counted
from adhoc.model.run import Reach, Stop
from adhoc.session.text import plain_line

LISTED = 3
MOST_SUFFIXES = 12
SEE_INDEX = "; `adhoc index` gives a longer list"
STOPS = {
    Stop.DEADLINE: "The time was up after {:.1f} s",
    Stop.EXHAUSTED: "Nothing was left to read after {:.1f} s",
    Stop.LIMIT: "The LIMIT was reached after {:.1f} s",
    Stop.INTERRUPTED: "Interrupted after {:.1f} s",
    Stop.FAILED: "Failed after {:.1f} s",
}
REACHES = {
    Reach.FOUND: "found",
    Reach.NOT_FOUND: "searched without a find",
    Reach.NOT_REACHED: "not reached",
    Reach.AMBIGUOUS: "ambiguous",
    Reach.FAILED: "failed",
}


def tell_summary(run: Run, skipped: Sequence[Skipped], skipped_count: int) -> None:
    tell(headline(run), "dim")
    for line in (*troubles(run), *unreadable(skipped[:LISTED], skipped_count, SEE_INDEX)):
        tell(line, "yellow")
    for line in (*not_read(run.tally.other_files, run.tally.gaps), *ambiguous_names(run)):
        tell(line, "yellow")
    for line in (*names_reached(run), *remainder(run)):
        tell(line, "dim")


def headline(run: Run) -> str:
    tally = run.tally
    searches = counted(tally.searches, "search", "searches")
    if tally.paid_requests:
        searches += f" ({tally.paid_requests:,} paid)"
    if tally.stage:  # LEARN RELATION, which ranks nothing and may end with pages to spare
        ending = (STOPS | {Stop.EXHAUSTED: "Done after {:.1f} s"})[run.stop_reason]
        return (
            f"{ending.format(run.seconds)}: {counted(run.new_facts, 'new fact')}.\n"
            f"{searches}; {counted(run.pages_seen, 'page')} read."
        )
    known = f", {tally.passages_known:,} known from before" if tally.passages_known else ""
    return (
        f"{STOPS[run.stop_reason].format(run.seconds)}: {counted(run.new_facts, 'new fact')}.\n"
        f"{searches}; {counted(run.pages_seen, 'page')} ranked, {run.pages_read:,} read "
        f"({counted(tally.passages_read, 'passage')}{known})."
    )


def troubles(run: Run) -> Iterator[str]:
    tally = run.tally
    if tally.failed_searches and run.stop_reason is not Stop.FAILED:  # else the error lists them
        yield f"Searches failed, so the answer may lack facts: {_reasons(tally.failed_searches)}."
    if tally.paid_limit_reached:
        yield (
            f"Paid searches stopped at the limit of {counted(tally.paid_requests, 'request')} "
            "for one run: --max-paid raises it."
        )
    if failed := tally.failed_pages.total():
        if run.pages_seen:
            yield f"{counted(failed, 'page')} failed: {_reasons(tally.failed_pages)}."
        else:
            yield (
                "The searches had hits, but no page could be fetched and read: "
                f"{_reasons(tally.failed_pages)}."
            )
    if tally.pages_without_text:
        yield f"{counted(tally.pages_without_text, 'page')} had no text."
    read = tally.passages_read or tally.passages_known or tally.passages_failed
    if run.remainder.pages and not read and run.stop_reason is Stop.DEADLINE:
        yield "The time was up before the extractor had read any passage."
    if tally.passages_failed:
        yield f"The extractor failed on {counted(tally.passages_failed, 'passage')}."
    if tally.answers_dropped:
        yield dropped(tally.answers_dropped)
    had_hits = run.pages_seen or failed or tally.pages_without_text or run.remainder.pages
    if not (had_hits or tally.failed_searches or run.stop_reason in (Stop.FAILED, Stop.LIMIT)):
        if run.stop_reason is not Stop.EXHAUSTED:
            yield "It stopped before any search had given a page."
        elif tally.searches:
            yield "Every search was answered, and none had a hit."


def dropped(count: int) -> str:
    return f"Dropped {counted(count, 'answer')} of the extractor's that the page does not hold."


def unreadable(skipped: Sequence[Skipped], count: int, others: str) -> Iterator[str]:
    """The first of `count` documents. `others` says where to find more."""
    if skipped:
        yield f"{counted(count, 'document')} of the corpus could not be read:"
    for each in skipped:
        yield "  " + plain_line(f"{unquote(each.url.removeprefix('file://'))}: {each.reason}")
    if count > len(skipped):
        yield f"  and {count - len(skipped):,} more{others}"


def not_read(other_files: Counter[str], gaps: Counter[str]) -> Iterator[str]:
    if other_files:
        common = other_files.most_common(MOST_SUFFIXES)
        kinds = ", ".join(f"{plain_line(suffix)} ({count:,})" for suffix, count in common)
        more = " and more" if len(other_files) > len(common) else ""
        yield f"Passed over {counted(other_files.total(), 'file')} of other kinds: {kinds}{more}."
    if gaps:
        cases = "; ".join(f"{gap} ({count:,})" for gap, count in gaps.most_common())
        yield f"Within the documents: {cases}."


def ambiguous_names(run: Run) -> Iterator[str]:
    candidates = {each.name: each.candidates for each in run.coverage if each.candidates}
    for name, own in list(candidates.items())[:LISTED]:
        yield plain_line(f"{name} matches no company, since it fits several: {'; '.join(own)}")
    if len(candidates) > LISTED:
        yield f"So it is with {counted(len(candidates) - LISTED, 'more name')}."


def names_reached(run: Run) -> Iterator[str]:
    by_relation: dict[str, Counter[Reach]] = {}
    for each in run.coverage:
        by_relation.setdefault(each.relation, Counter())[each.status] += 1
    for relation, counts in by_relation.items():
        parts = [f"{counts[reach]:,} {words}" for reach, words in REACHES.items() if counts[reach]]
        yield f"{counted(counts.total(), 'name')} in {relation}: {', '.join(parts)}."
    if any(each.status is not Reach.FOUND for each in run.coverage):
        yield f"For each name: FROM coverage WHERE run_id = {run.run_id}"


def remainder(run: Run) -> Iterator[str]:
    left = run.remainder
    parts = []
    if left.promising_passages:
        mentions = counted(max(round(left.expected_mentions), 1), "mention")
        parts.append(f"about {mentions} in {counted(left.promising_passages, 'promising passage')}")
    if left.pages:
        parts.append(counted(left.pages, "unfinished page"))
    if left.searches:
        parts.append(counted(left.searches, "search", "searches"))
    if parts and run.stop_reason is not Stop.FAILED:
        advice = "" if run.stop_reason is Stop.LIMIT else " CONTINUE goes on."
        yield f"Left: {', '.join(parts)}.{advice}"


def _reasons(counts: Counter[str]) -> str:
    common = counts.most_common(LISTED)
    parts = [f"{plain_line(reason).rstrip('.')} ({count:,})" for reason, count in common]
    if rest := counts.total() - sum(count for _, count in common):
        parts.append(f"other reasons ({rest:,})")
    return "; ".join(parts)
