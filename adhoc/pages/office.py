"""Word documents and PowerPoint decks, as they read with all changes accepted."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any
from zipfile import BadZipFile, ZipFile

from adhoc.model.errors import AdhocError
from adhoc.pages.content import BREAK, Line, PageContent
from adhoc.pages.limits import MAX_CORPUS_BYTES, too_large
from adhoc.pages.tables import Cell, Row, lays_out_a_page, table_lines

_NO_TITLE = re.compile(r"(?:word document|powerpoint presentation|presentation\d*|slide 1)?", re.I)
_LONGEST_HEADING = 100
_RAISED_MARK = re.compile(r"[\d*†‡§,()\[\] ]+|[a-z]\)?")
_SEEN_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent{})]"
_TEXT_BOXES = ".//w:txbxContent[not(ancestor::*[local-name() = 'Fallback'])]"


def read_word(body: bytes) -> PageContent:
    import docx

    document = docx.Document(_checked(body))
    lines = list(_word_lines(document.element.body))
    opening = next((line.text for line in lines if line.text.strip()), "")
    return PageContent(lines, _title(opening, document.core_properties.title))


def read_slides(body: bytes) -> PageContent:
    import pptx

    deck = pptx.Presentation(_checked(body))
    lines: list[Line] = []
    titles = []
    for slide in deck.slides:
        title = slide.shapes.title
        titles.append(" ".join(_frame_texts(title.text_frame)) if title else "")
        others = (shape for shape in slide.shapes if shape != title)
        lines += [Line(titles[-1]), *_shape_lines(others, titles[-1])]
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame:
            lines += map(Line, _frame_texts(slide.notes_slide.notes_text_frame))
        lines.append(BREAK)
    parts = tuple(f"slide={number}" for number in range(1, len(titles) + 1))
    return PageContent(lines, _title("".join(titles[:1]), deck.core_properties.title), parts=parts)


def _checked(body: bytes) -> BytesIO:
    try:
        unpacked = sum(member.file_size for member in ZipFile(BytesIO(body)).infolist())
    except BadZipFile:
        raise AdhocError("the file is damaged, encrypted or in an older Office format") from None
    if unpacked > MAX_CORPUS_BYTES:
        raise AdhocError(f"{too_large(MAX_CORPUS_BYTES)} when unpacked")
    return BytesIO(body)


def _title(opening: str, stated: str) -> str:
    """The opening line comes first, since a file's properties are often its template's."""
    if _is_heading(opening):
        return opening
    return "" if _NO_TITLE.fullmatch(stated) else stated


def _is_heading(text: str) -> bool:
    is_sentence = re.search(r"\b[a-z]+\.$|\d\.$", text[-30:])
    return 0 < len(text) <= _LONGEST_HEADING and not is_sentence


def _word_lines(parent: Any) -> Iterator[Line]:
    """Goes by the XML, since python-docx's own text leaves out tracked insertions and controls."""
    heading = above = ""
    for block in parent:
        kind = block.tag.rpartition("}")[2]
        if kind == "p":
            text = _paragraph_text(block)
            heading, above = text if _is_heading(text) else heading, text or above
            yield Line(text)
            for box in block.xpath(_TEXT_BOXES):
                yield from _word_lines(box)
        elif kind == "tbl":
            yield from _table(list(_word_rows(block)), heading, above)
        elif kind in ("sdt", "sdtContent", "customXml"):
            yield from _word_lines(block)


def _paragraph_text(paragraph: Any) -> str:
    depth = sum(1 for _ in paragraph.iterancestors("{*}txbxContent"))
    runs = paragraph.xpath(_SEEN_RUNS.format(f"[{depth + 1}]"))
    return "".join(run.text for run in runs if _is_seen(run)).strip()


def _is_seen(run: Any) -> bool:
    style = run.rPr
    if style is None:
        return True
    if any(flag is not None and flag.val for flag in (style.strike, style.dstrike, style.vanish)):
        return False
    return not (style.superscript and _RAISED_MARK.fullmatch(run.text))


def _word_rows(table: Any) -> Iterator[Row]:
    above: dict[int, str] = {}
    for row in table.xpath("w:tr[not(w:trPr/w:del)]"):
        cells, column = [], row.grid_before
        for cell in row.tc_lst:
            if cell.vMerge != "continue":
                above[column] = "\n".join(line.text for line in _word_lines(cell))
            cells.append(Cell(above.get(column, ""), column, column + cell.grid_span))
            column += cell.grid_span
        yield cells


def _table(rows: list[Row], heading: str, above: str) -> list[Line]:
    if lays_out_a_page(rows):
        return [Line(cell.text) for row in rows for cell in row]
    return table_lines(rows, heading, above)


def _shape_lines(shapes: Iterable[Any], heading: str) -> Iterator[Line]:
    """From the top of the slide down."""
    above = ""
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shape_lines(shape.shapes, heading)
        elif shape.has_text_frame:
            texts = list(_frame_texts(shape.text_frame))
            above = " ".join(texts)
            yield from map(Line, texts)
        elif getattr(shape, "has_table", False):
            yield from _table([_slide_row(row) for row in shape.table.rows], heading, above)


def _slide_row(row: Any) -> Row:
    return [
        Cell("\n".join(_frame_texts(cell.text_frame)), column, column + cell.span_width)
        for column, cell in enumerate(row.cells)
        if not cell.is_spanned
    ]


def _frame_texts(frame: Any) -> Iterator[str]:
    """python-pptx has no property for a run's strike-out or raising."""
    for paragraph in frame.paragraphs:
        texts = []
        for piece in paragraph._p.content_children:
            style = piece.find("{*}rPr")
            marks = {} if style is None else style.attrib
            is_raised = marks.get("baseline", "0")[0] not in "0-"
            is_mark = is_raised and _RAISED_MARK.fullmatch(piece.text)
            if marks.get("strike", "noStrike") == "noStrike" and not is_mark:
                texts.append(piece.text.replace("\v", " "))
        yield "".join(texts)
