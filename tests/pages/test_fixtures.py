import json
from pathlib import Path

import httpx

from adhoc.pages.corpus import corpus_files, read_file
from adhoc.pages.parse import parse

FIXTURES = Path(__file__).parents[2] / "fixtures"
WEB = FIXTURES / "web"


def test_clean_text_holds_every_fact_and_no_furniture():
    pages = [parse(document) for file in corpus_files(WEB) for document in read_file(file, WEB)]
    assert len(pages) == 33
    texts = [page.text.replace(",", "") for page in pages]
    facts = json.loads((FIXTURES / "facts.json").read_bytes())
    assert len(facts) == 22
    for rows in facts.values():
        assert len(rows) >= 2
        for row in rows:
            keys = [str(key).replace(",", "") for key in row.values()]
            assert any(all(key in text for key in keys) for text in texts), row
    for word in ("Grandmere", "Wexcombe", "Ostrava", "Lumenhall", "cookies", "Sign in", "[1]"):
        assert not any(word in text for text in texts), word


def test_the_loopback_search_pages_through_the_fixtures(web):
    urls = web.add_folder(WEB)
    web.results_per_page = 2

    with httpx.Client(base_url=web.url(), verify=False) as client:

        def search(query, page=1):
            reply = client.get("/search", params={"q": query, "pageno": page, "format": "json"})
            return [result["url"] for result in reply.json()["results"]]

        query = '"wire fraud" (convicted OR sentenced) OR bribery'
        assert search(query) == [
            urls["briefs.jsonl/2"],
            urls["news/former-finance-chief-convicted.html"],
        ]
        assert search(query, page=2) == search('"fraud wire"') == []
