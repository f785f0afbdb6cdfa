"""The dates that a page's JSON-LD gives for the page itself, and not for other items on it."""

import json
import re
from collections.abc import Iterator

_SCRIPT = re.compile(r"application/ld\+json[^<>]{0,300}>(.*?)(?:</script|\Z)", re.DOTALL)
_STORY = re.compile(r"Article|Posting|Report|Release")
_PAGE = re.compile(r"Page|ClaimReview|CreativeWork")
_OWN_PARTS = ("@graph", "mainEntity")
_DEEPEST = 4


def own_dates(html: str, name: str, title: str) -> list[str]:
    """The best one, if there is any. `name` is a property such as datePublished."""
    if f'"{name}"' not in html:
        return []
    items = [item for script in _SCRIPT.findall(html) for item in _items(_loaded(script, name))]
    dated = [item for item in items if isinstance(item.get(name), str) and _rank(item, title)]
    return [str(max(dated, key=lambda item: _rank(item, title))[name])] if dated else []


def _rank(item: dict[str, object], title: str) -> int:
    """0 for an image, a site, a comment and the like."""
    kind, headline = str(item.get("@type", "Page")), item.get("headline")
    if _STORY.search(kind):
        return 3 if isinstance(headline, str) and headline and headline in title else 2
    return int(bool(_PAGE.search(kind)))


def _loaded(script: str, name: str) -> object:
    try:
        return json.loads(script, strict=False)
    except (ValueError, RecursionError):
        # Many are written by hand. One that has a single date can still be understood.
        dates = re.findall(rf'"{name}"\s*:\s*"([^"]{{8,40}})"', script)
        return {name: dates[0]} if len(dates) == 1 and _STORY.search(script) else None


def _items(data: object, depth: int = 0) -> Iterator[dict[str, object]]:
    if isinstance(data, dict):
        yield data
        data = [data[part] for part in _OWN_PARTS if part in data]
    if isinstance(data, list) and depth < _DEEPEST:
        for each in data:
            yield from _items(each, depth + 1)
