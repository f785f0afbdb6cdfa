import asyncio
import random
import time
from types import SimpleNamespace

from adhoc.model.rates import Rates
from tests.search.registers import most_within


def test_no_host_sees_over_10_requests_in_a_second_however_they_are_delayed():
    rate, chance, arrivals = Rates().of("news.example"), random.Random(0), []

    async def request():
        async with rate.turn(patience=1):
            await asyncio.sleep(chance.uniform(0, 0.3))
            arrivals.append(SimpleNamespace(arrived=time.monotonic()))

    async def run():
        await asyncio.gather(*(request() for _ in range(25)))

    asyncio.run(run())
    assert most_within(1, arrivals) == 10


def test_this_machine_is_spared_the_cap_unless_it_stands_for_a_service():
    rates = Rates()
    hosts = ("localhost", "127.0.0.1:8888", "[::1]", "[::1]:80", "news.example:8080")
    assert [rates.of(host).is_capped for host in hosts] == [False, False, False, False, True]
    shared = rates.share(["localhost", "pages.example"], 0.5)
    assert shared.is_capped and rates.of("pages.example") is shared
