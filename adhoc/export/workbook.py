"""An Excel workbook: the rows on one sheet, and how they were gathered on others."""

from collections.abc import Mapping
from pathlib import Path

from adhoc.export.edit_marks import EditMarks, edited_rows
from adhoc.export.provenance import PARTIAL, REACH, provenance_of, taken_for
from adhoc.session.readable import declared_types
from adhoc.session.result import Result
from adhoc.session.session import Session
from adhoc.session.sheet_writer import SheetWriter, check_size, workbook_at
from adhoc.session.tracing import facts_behind

SHADED = "Shaded cells were corrected or added by the author. The sheet Edits lists them."


def save_workbook(result: Result, path: Path, session: Session, title: str | None) -> None:
    with result.rows() as rows:
        check_size(rows)
    with session.attached():
        behind = facts_behind(result, session.store)
        provenance = provenance_of(result, set().union(*behind), session.store)
        edited = edited_rows(behind, session.store)
    with workbook_at(path) as book, result.rows() as rows:
        answer = SheetWriter(book, "Answer")
        declared = declared_types(result.relations)
        answer.answer(rows, result.columns, declared, _shaded(result, edited))
        notes = [PARTIAL, *result.notes, *[SHADED] * bool(edited), *answer.losses()]
        lines = [*(("Note", n) for n in notes), *provenance.details, ("Query", result.statement)]
        SheetWriter(book, "About").labelled([("Title", title), *lines] if title else lines)
        if provenance.coverage:
            names = [
                (c.name, c.relation, REACH[c.status], taken_for(c) or c.matched)
                for c in provenance.coverage
            ]
            SheetWriter(book, "Coverage").table(("name", "relation", "status", "matched"), names)
        if edited:
            edits = [(str(row + 2), ", ".join(each.labels)) for row, each in edited.items()]
            SheetWriter(book, "Edits").table(("row of Answer", "edit"), edits)


def _shaded(result: Result, edited: Mapping[int, EditMarks]) -> set[tuple[int, int]]:
    """The corrected cells. A row is shaded whole if it was added, or no column can be told."""
    cells = set()
    for row, marks in edited.items():
        places = [] if marks.added else marks.places(result.columns, result.relations)
        cells |= {(row, place) for place in places or range(len(result.columns))}
    return cells
