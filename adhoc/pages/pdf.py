"""A PDF's text, page by page."""

import re
from contextlib import closing

import pypdfium2

from adhoc.model.errors import AdhocError
from adhoc.model.page import PAGE_BREAK
from adhoc.pages.limits import MAX_PDF_PAGES
from adhoc.pages.text import storable, tidy_lines
from adhoc.pages.wrapping import unwrap

# PDFium puts this mark for a hyphen at the end of a line, and joins the lines.
_LINE_END_HYPHEN = re.compile("[\x02\ufffe](?=(.?))")
# Titles that a word processor made up.
_NO_TITLE = re.compile(r"^(untitled|microsoft \w+ - |powerpoint pres)|\.[a-z]{3,4}$", re.IGNORECASE)


def read_pdf(body: bytes) -> tuple[str, str]:
    """Its title, and its text with PAGE_BREAK after each page."""
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            if len(pdf) > MAX_PDF_PAGES:
                raise AdhocError(f"the PDF has more than {MAX_PDF_PAGES:,} pages")
            title = pdf.get_metadata_value("Title")
            pages = [_page_text(page) for page in pdf]
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (
            pypdfium2.raw.FPDF_ERR_PASSWORD,
            pypdfium2.raw.FPDF_ERR_SECURITY,
        )
        raise AdhocError("the PDF is encrypted" if locked else "the PDF is damaged") from error
    if not any(pages):
        raise AdhocError("the PDF has no text, only images: run OCR on it first")
    return "" if _NO_TITLE.search(title) else title, "".join(f"{p}\n{PAGE_BREAK}" for p in pages)


def _page_text(page: pypdfium2.PdfPage) -> str:
    with closing(page), closing(page.get_textpage()) as text_page:
        text = text_page.get_text_range()
    text = _LINE_END_HYPHEN.sub(lambda mark: "" if mark[1].islower() else "-", text)
    return tidy_lines(unwrap(storable(text)))
