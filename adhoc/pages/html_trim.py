"""Cuts out of a page's bytes what its main text never comes from: about two thirds of them."""

import re

_OPENING = re.compile(rb"<(?:(script|style|svg|nav|footer|aside|select|noscript)[\s>]|!--)")
_SPARED_BY = {
    b"svg": (b"<svg",),  # an <svg/> has no end, so this is another's
    # What html_head looks for:
    b"script": (b'"datePublished"', b'"dateModified"'),
    **dict.fromkeys((b"nav", b"footer", b"aside"), (b"<h1", b"ublished", b"pubdate", b"lastmod")),
}


def trimmed(html: bytes) -> bytes:
    """Odd markup may cost some text, so this is for ranking only."""
    kept, start, position = [], 0, 0
    while opening := _OPENING.search(html, position):
        name, inside = opening[1], opening.end()
        closing = b"</%b>" % name if name else b"-->"
        end = html.find(closing, opening.start())
        if end < 0:
            break
        position = end + len(closing)
        for mark in _SPARED_BY.get(name, ()):
            if html.find(mark, inside, end) >= 0:
                break
        else:
            kept.append(html[start : opening.start()])
            start = position
    return b"".join([*kept, html[start:]])
