"""An Excel workbook: the rows on one sheet, and how they were gathered on others."""

from pathlib import Path

from adhoc.export.account import PARTIAL, REACH, account_of
from adhoc.session.result import Result
from adhoc.session.session import Session
from adhoc.session.sheet_writer import SheetWriter, check_size, workbook_at
from adhoc.session.tracing import facts_behind


def save_workbook(result: Result, path: Path, session: Session, title: str | None) -> None:
    with result.rows() as rows:
        check_size(rows)
    with session.attached():
        facts = set().union(*facts_behind(result, session.store))
        account = account_of(result, facts, session.store)
    with workbook_at(path) as book, result.rows() as rows:
        answer = SheetWriter(book, "Answer")
        answer.answer(rows, result.columns, result.declared)
        notes = [PARTIAL, *result.notes, *answer.losses()]
        lines = [*(("Note", n) for n in notes), *account.details, ("Query", result.statement)]
        SheetWriter(book, "About").labelled([("Title", title), *lines] if title else lines)
        if account.coverage:
            names = [(c.name, c.relation, REACH[c.status]) for c in account.coverage]
            SheetWriter(book, "Coverage").table(("name", "relation", "status"), names)
