"""The pages that were fetched: one row for each address asked for."""

from collections.abc import Iterable, Sequence

from adhoc.model.page import Page
from adhoc.model.run import PageRecord
from adhoc.store.database import HOME, Database, json_parameter, json_rows

_ATTEMPT = {"url": "VARCHAR", "status": "VARCHAR", "error": "VARCHAR", "run_id": "BIGINT"}
_CONTENT = {
    **dict.fromkeys(["etag", "last_modified", "title", "text"], "VARCHAR"),
    "published": "DATE",
    "id": "VARCHAR",
    "corpus": "VARCHAR",
    "canonical_url": "VARCHAR",
    "structure": "VARCHAR",
}


class Pages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, run_id: int, pages: Iterable[tuple[PageRecord, Page | None]]) -> None:
        """An attempt that gave no page leaves the text and validators of an earlier one."""
        attempts, contents = {}, {}
        for record, page in pages:
            attempts[record.url] = (record.url, record.status, record.error, run_id)
            if page is not None:
                contents[record.url] = (
                    record.etag, record.last_modified,
                    page.title, page.text, page.published, page.id, page.corpus, page.url,
                    page.structure or None,
                )  # fmt: skip
        with self._db.transaction():
            whole = [attempts.pop(url) + content for url, content in contents.items()]
            self._merge(_ATTEMPT | _CONTENT, whole)
            self._merge(_ATTEMPT, list(attempts.values()))

    def _merge(self, columns: dict[str, str], rows: Sequence[Sequence[object]]) -> None:
        if rows:
            changes = ", ".join(f"{name} = new.{name}" for name in [*columns, "fetched"][1:])
            self._db.run(
                f"MERGE INTO {HOME}.pages AS old"
                f" USING (SELECT *, now() AS fetched FROM ({json_rows(columns)})) AS new"
                f" ON old.url = new.url WHEN MATCHED THEN UPDATE SET {changes}"
                " WHEN NOT MATCHED THEN INSERT BY NAME",
                json_parameter(rows),
            )

    def load(self, url: str) -> tuple[PageRecord, Page] | None:
        """None when no text is stored for the address."""
        rows = self._db.run(
            f"SELECT status, error, {', '.join(_CONTENT)} FROM {HOME}.pages WHERE url = ?", url
        )
        if not rows or rows[0][5] is None:
            return None
        *fields, canonical_url, structure = rows[0]
        page = Page(canonical_url, *fields[4:]).with_structure(structure)
        return PageRecord(url, *fields[:4]), page
