"""The caps past which a document is skipped."""

MEGABYTE = 1_000_000

MAX_WEB_BYTES = 25 * MEGABYTE
"""One reply after decompression. The largest annual reports are about 10 MB of HTML."""

MAX_CORPUS_BYTES = 200 * MEGABYTE
"""One file, JSONL line or WARC record after decompression. JSONL and WARC files have no cap."""

MAX_UNPACKED_BYTES = 5_000 * MEGABYTE
MAX_MEMBERS = 50_000
MAX_NESTING = 4
"""For one zip archive or mail, with the archives and mails inside it."""

MAX_CELLS = 300_000
"""In one workbook or CSV file."""

MAX_PDF_PAGES = 10_000
MAX_REDIRECTS = 8


def too_large(limit: int) -> str:
    return f"larger than {limit / MEGABYTE:,g} MB"
