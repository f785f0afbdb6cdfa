"""An index of the user's own in Elasticsearch or OpenSearch. Its hits bring their text."""

from typing import Any
from urllib.parse import quote

from adhoc.model.errors import UsageError
from adhoc.model.page import Document
from adhoc.names.search_names import bare_name
from adhoc.search.http import HttpBackend
from adhoc.search.protocol import Capabilities, Hit, KeywordQuery, Results, SearchError
from adhoc.search.replies import Reply, count_of, date_of, read_results, text_of

_PAGE = 20
_WINDOW = 10_000  # the default of index.max_result_window
_MOST_CLAUSES = 100


class OpenSearch(HttpBackend):
    service = "opensearch"
    example_url = "http://localhost:9200/INDEX"
    capabilities = Capabilities(
        phrases=True,
        any_of=True,
        dates=True,
        paging=True,
        hit_counts=True,
        concurrency=4,
        private=True,
    )

    def _set_up(self) -> None:
        index = self._endpoint.path.removesuffix("/_search")
        if not index:
            raise UsageError(f"the URL must name an index: {self.service}={self.example_url}")
        self._url = f"{self._endpoint.origin}{index}/_search"
        self._root = self._endpoint.origin + index.rpartition("/")[0]
        roles = ("text", "title", "url", "date")
        self._fields = {role: self._endpoint.parameters.pop(role, role) for role in roles}
        self._has_text = False

    async def _search(self, query: KeywordQuery, cursor: int) -> Results:
        data = await self._ask(
            body={
                "query": self._query(query),
                "from": cursor,
                "size": _PAGE,
                "_source": list(self._fields.values()),
                "track_total_hits": True,
                "timeout": f"{self.timeout * 800:.0f}ms",  # leaves time to send what it has
            }
        )
        items, total = data["hits"]["hits"], count_of(data["hits"]["total"]["value"])
        partial = _why_partial(data)
        if partial and not items:
            raise SearchError(f"no results, and {partial}")
        if not (items or self._has_text):
            await self._require_text()
        self._has_text = True
        following = cursor + len(items)
        more = following < (total or 0) and following + _PAGE <= _WINDOW
        return read_results(items, self._hit, following if more else None, total, partial)

    def _query(self, query: KeywordQuery) -> dict[str, object]:
        """Built from match queries, which analyse their text and never parse it."""
        fields = [f"{self._fields['title']}^2", self._fields["text"]]

        def match(text: str, kind: str = "phrase") -> object:
            text = " ".join(text.split()[:_MOST_CLAUSES])
            return {
                "multi_match": {"query": text, "type": kind, "operator": "and", "fields": fields}
            }

        must = [match(bare_name(query.name))] if query.name else []
        if query.topics:
            must.append(match(" ".join(query.topics), "cross_fields"))
        if query.keywords:
            must.append({"bool": {"should": [match(k) for k in query.keywords[:_MOST_CLAUSES]]}})
        # Ruling out the days beyond the bounds keeps the pages that have no date.
        outside = [
            {"range": {self._fields["date"]: {side: f"{day}||/d", "format": "strict_date"}}}
            for side, day in (("lt", query.dates.first), ("gt", query.dates.last))
            if day
        ]
        return {"bool": {"must": must, "must_not": outside}}

    async def _require_text(self) -> None:
        """A search of a field that does not exist succeeds with no hits, so ask once."""
        field = self._fields["text"]
        data = await self._ask(body={"query": {"exists": {"field": field}}, "size": 0})
        if not data["hits"]["total"]["value"]:
            message = f"no document has the field {field!r}; name the right one with ?text=FIELD"
            raise SearchError(message, final=True)

    def _check(self, reply: Reply) -> None:
        causes = reply.find("error", "root_cause")
        if reply.status == 400 and causes:  # the top reason is only "all shards failed"
            raise SearchError(f"the query was refused (HTTP 400): {causes[0]['reason']}")

    def _hit(self, found: dict[str, Any]) -> Hit:
        source = {role: _value(found["_source"], name) for role, name in self._fields.items()}
        own_url = f"{self._root}/{quote(found['_index'])}/_doc/{quote(found['_id'], safe='')}"
        url, title = text_of(source["url"]) or own_url, text_of(source["title"])
        published, text = date_of(source["date"]), text_of(source["text"])
        if not text and url == own_url:
            raise ValueError("neither text nor an address to fetch it from")
        document = Document(
            url, text, title=title, published=published, id=found["_id"], corpus=self.name
        )
        return Hit(url, title, "", published, document if text else None)


class Elasticsearch(OpenSearch):
    service = "elasticsearch"
    key_variable = "ELASTICSEARCH_API_KEY"

    def _set_up(self) -> None:
        super()._set_up()
        if self._key:
            self._headers["Authorization"] = f"ApiKey {self._key}"


def _value(source: Any, field: str) -> Any:
    """A field may be nested ('page.body'), and any field may hold a list."""
    if isinstance(source, dict) and field not in source and "." in field:
        outer, inner = field.split(".", 1)
        return _value(source.get(outer), inner)
    value = source.get(field) if isinstance(source, dict) else None
    return "\n".join(map(str, value)) if isinstance(value, list) else value


def _why_partial(data: dict[str, Any]) -> str | None:
    if data.get("timed_out"):
        return "the search timed out on the server"
    failed = data.get("_shards", {}).get("failed")
    return f"{failed} shard(s) failed" if failed else None
