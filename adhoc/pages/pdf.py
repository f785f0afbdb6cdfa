"""A PDF's text, page by page, without its footnote marks and struck-out words."""

import re
from bisect import bisect
from collections.abc import Iterator
from contextlib import closing
from ctypes import byref, c_float

import pypdfium2
from pypdfium2 import raw

from adhoc.model.errors import AdhocError
from adhoc.pages.content import BREAK, PageContent
from adhoc.pages.limits import MAX_PDF_PAGES
from adhoc.pages.pagination import drop_running_lines, mend_sentences
from adhoc.pages.pdf_layout import PrintedLine, Word, page_lines, printed_lines
from adhoc.pages.text import storable

# PDFium puts this mark for a hyphen at the end of a line, and joins the lines.
_LINE_END_HYPHEN = re.compile("[\x02\ufffe](?=(.?))")
# Titles that a word processor made up.
_NO_TITLE = re.compile(r"^(untitled|microsoft \w+ - |powerpoint pres)|\.[a-z]{3,4}$", re.IGNORECASE)
_WORD = re.compile(r"(\s*)(\S+)")
_MAY_HOLD_MARK = re.compile(r"[\d*†‡§]\W*$")
_MARK = re.compile(r"[\d*†‡§,()\[\]]")
_THICKEST_STROKE = 2.5  # points

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""
Stroke = tuple[float, float, float]
"""Its height on the page, and its left and right ends."""


def read_pdf(body: bytes) -> PageContent:
    try:
        with closing(pypdfium2.PdfDocument(body)) as pdf:
            if len(pdf) > MAX_PDF_PAGES:
                raise AdhocError(f"the PDF has more than {MAX_PDF_PAGES:,} pages")
            title = pdf.get_metadata_value("Title")
            printed = [_lines(page) for page in pdf]
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise AdhocError("the PDF is encrypted" if locked else "the PDF is damaged") from error
    if not any(printed):
        raise AdhocError("the PDF has no text, only images: run OCR on it first")
    gaps = ("PDF pages with no text",) * printed.count([])
    drop_running_lines(printed, PrintedLine.plain_text)
    pages = [page_lines(page) for page in printed]
    mend_sentences(pages)
    lines = [line for page in pages for line in (*page, BREAK)]
    return PageContent(lines, "" if _NO_TITLE.search(title) else title, gaps=gaps)


def _lines(page: pypdfium2.PdfPage) -> list[PrintedLine]:
    with closing(page), closing(page.get_textpage()) as text_page:
        strokes = sorted(_strokes(page))
        words = [word for word in _words(text_page) if not _is_struck(word, strokes)]
    return list(printed_lines(words))


def _words(page: pypdfium2.PdfTextPage) -> Iterator[Word]:
    rectangle = raw.FS_RECTF()
    measure, handle, pointer = raw.FPDFText_GetLooseCharBox, page.raw, byref(rectangle)

    def box(index: int) -> Box:
        measure(handle, index, pointer)
        return rectangle.left, rectangle.bottom, rectangle.right, rectangle.top

    text = page.get_text_range()
    if len(text) != (count := page.count_chars()):  # It left out characters, so offsets are off.
        codes = (raw.FPDFText_GetUnicode(page.raw, index) for index in range(count))
        text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
    previous: Box | None = None
    for found in _WORD.finditer(text):
        start, end = found.span(2)
        word, first, last = found[2], box(start), box(end - 1)
        if not word.isalpha() and _holds_mark(word, first, last, previous):
            base = previous if previous and _is_raised(first, previous) else first
            word = "".join(
                char
                for index, char in enumerate(word, start)
                if not (_MARK.match(char) and _is_raised(box(index), base))
            )
        if word:
            previous = first
            if not word.isprintable():
                word = _LINE_END_HYPHEN.sub(lambda mark: "" if mark[1].islower() else "-", word)
                word = storable(word)
            # After a joined hyphen, the word ends on the next line.
            low = last if last[0] < first[0] else first
            height = first[3] - first[1]
            yield Word(word, first[0], low[1], last[2], height, "\n" in found[1])


def _holds_mark(word: str, first: Box, last: Box, previous: Box | None) -> bool:
    """Whether its characters are worth measuring one by one."""
    if not _MAY_HOLD_MARK.search(word):
        return False
    is_level = word[-1].isdigit() and abs(first[1] - last[1]) < 0.1
    return not is_level or bool(previous and _is_raised(first, previous))


def _is_raised(box: Box, base: Box) -> bool:
    height = base[3] - base[1]
    is_smaller = box[3] - box[1] < 0.9 * height
    return is_smaller and 0.2 * height < box[1] - base[1] < height and box[0] > base[0]


def _strokes(page: pypdfium2.PdfPage) -> Iterator[Stroke]:
    """Thin level lines, drawn or added as a reviewer's strike-out."""
    sides = [c_float() for _ in range(4)]
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        drawn = raw.FPDFPage_GetObject(page.raw, index)
        if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_PATH:
            raw.FPDFPageObj_GetBounds(drawn, *sides)
            left, bottom, right, top = (side.value for side in sides)
            if top - bottom < _THICKEST_STROKE < right - left:
                yield (bottom + top) / 2, left, right
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        note, quad = raw.FPDFPage_GetAnnot(page.raw, index), raw.FS_QUADPOINTSF()
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for number in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, number, quad)
                yield (quad.y1 + quad.y3) / 2, quad.x1, quad.x2
        raw.FPDFPage_CloseAnnot(note)


def _is_struck(word: Word, strokes: list[Stroke]) -> bool:
    if not strokes:
        return False
    low, high = (bisect(strokes, (word.bottom + share * word.height,)) for share in (0.3, 0.65))
    slack = min(word.height, word.right - word.left) / 2  # A comma after it may not be struck.
    return any(
        left < word.left + slack and right > word.right - slack
        for _, left, right in strokes[low:high]
    )
