import asyncio

from adhoc.pages.fetch import Fetcher
from adhoc.pages.fetching.errors import FetchError


def stand_in(names=None):
    async def resolve(host):
        if host not in (names or {}):
            raise OSError("unknown name")
        return names[host]

    return resolve


def local_fetcher(**options):
    return Fetcher(**{"allow_private": True, "resolver": stand_in(), **options})


async def outcome(fetcher, url):
    """The body, or the reason why there is none."""
    try:
        return (await fetcher.fetch(url)).document.body
    except FetchError as error:
        return str(error)


def fetch_each(*urls, **options):
    async def run():
        async with local_fetcher(**options) as fetcher:
            return [await outcome(fetcher, url) for url in urls]

    return asyncio.run(run())
