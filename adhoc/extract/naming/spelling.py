"""Cuts from a span what is not part of the name."""

import re

_EDGE = " \t\xa0,;:*•–—®™©℠\"“”‘’'«»"
_MARKS = re.compile(r"\((?:R|TM|SM|[A-Z][\w .]{1,20}:[^()]{1,60})\)$|\[\d+\]$")
_BRACKETS = (("(", ")"), ("[", "]"))
_QUOTES = (('"', '"'), ("“", "”"))
_FULL_STOP = re.compile(r"(?:[^\W\d_]{6}|[\d)\]\"”®™])\.$")


def trimmed(span: str) -> str:
    """Without stray quotes and brackets, trade marks or a stock symbol. Still a span."""
    previous = None
    while span != previous:
        previous = span
        span = _MARKS.sub("", span)
        if _FULL_STOP.search(span):  # "Inc." and "S.A." keep theirs
            span = span[:-1]
        span = _without_edges(span)
        for left, right in _BRACKETS:
            span = _balanced(span, left, right)
    return span


def _without_edges(span: str) -> str:
    core = span.strip(_EDGE)
    start = span.find(core)
    end = start + len(core)
    for left, right in _QUOTES:  # a quote that opens inside the name belongs to it
        if core.count(left) + core.count(right) * (left != right) == 1:
            if span[end : end + 1] == right:
                return span[start : end + 1]
            if start and span[start - 1] == left:
                return span[start - 1 : end]
    return core


def _balanced(span: str, left: str, right: str) -> str:
    if span.startswith(left) and span.find(right) in (-1, len(span) - 1):
        return span[1:].removesuffix(right)
    if span.count(left) > span.count(right):
        return span[: span.rfind(left)]
    if span.count(left) < span.count(right):
        return span[1:] if span.startswith(right) else span[: span.rfind(right)]
    return span
