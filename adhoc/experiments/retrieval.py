"""The pages that a keyword search of a corpus gives, split into passages, for experiments."""

import asyncio
from collections.abc import Callable, Iterator, Sequence

from adhoc.engine.corpora import parsed
from adhoc.engine.resources import Resources
from adhoc.model.page import Document, Passage, Skipped
from adhoc.pages.passages import split
from adhoc.search.protocol import KeywordQuery

Pages = dict[str, list[Passage]]
"""By address, in search order."""
UrlTest = Callable[[str], bool]

MOST_PASSAGES = 400_000  # of one retrieval, which is held in memory with its features


class Retriever:
    """Over the corpora of `resources`, once set up. It keeps every page that it has split."""

    def __init__(self, resources: Resources, allowed: UrlTest = lambda _: True) -> None:
        self._resources = resources
        self._allowed = allowed
        self._split: Pages = {}

    def retrieve(self, keywords: Sequence[str], count: int) -> Pages:
        return self.pages(self.documents(keywords, count))

    def documents(
        self, keywords: Sequence[str], count: int, avoided: UrlTest = lambda _: False
    ) -> list[Document]:
        """The first results for any of the keywords; `avoided` ones only to make up the count."""
        wanted: dict[str, tuple[int, Document]] = {}
        spare: dict[str, tuple[int, Document]] = {}
        for place, document in enumerate(self._results(tuple(keywords))):
            kind = spare if avoided(document.url) else wanted
            if self._allowed(document.url) and len(kind) < count:
                kind.setdefault(document.url, (place, document))
            if len(wanted) == count:
                break
        chosen = dict([*wanted.values(), *spare.values()][:count])
        return [chosen[place] for place in sorted(chosen)]

    def pages(self, documents: Sequence[Document]) -> Pages:
        """Those that have text, up to the one that brings their passages to MOST_PASSAGES."""
        room = MOST_PASSAGES
        new = (document for document in documents if document.url not in self._split)
        for item in parsed(self._resources.parsers, new, rough=False):
            if not isinstance(item, Skipped):
                self._split[item[0].url] = passages = split(item[1])
                if (room := room - len(passages)) <= 0:
                    break
        return {d.url: self._split[d.url] for d in documents if self._split.get(d.url)}

    def _results(self, keywords: tuple[str, ...]) -> Iterator[Document]:
        for index in self._resources.indexes.values():
            cursor = None
            while True:
                results = asyncio.run(index.search(KeywordQuery(keywords=keywords), cursor))
                yield from (hit.document for hit in results.hits if hit.document)
                if (cursor := results.cursor) is None:
                    break
