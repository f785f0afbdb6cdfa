"""Extractors that misbehave, or that need no list of facts."""

import os
import re
import time

from adhoc.model.mention import Finding

DEAL = re.compile(r"([A-Z]\w+) (?:acquired|bought) ([A-Z]\w+)")
STAFF = re.compile(r"(\w+) has (\d+) employees")


class Deals:
    version = "1"

    def extract(self, relation, passages):
        return [
            [Finding({"acquirer": a, "acquired": b}, 0.9) for a, b in DEAL.findall(p.sentence)]
            for p in passages
        ]


class PacedDeals(Deals):
    """As slow as the neural extractor, and uses no CPU."""

    def extract(self, relation, passages):
        time.sleep(0.012 * len(passages))
        return super().extract(relation, passages)


class Crashing(Deals):
    def extract(self, relation, passages):
        os._exit(3)


class Chatty(Deals):
    def extract(self, relation, passages):
        print("reading", flush=True)
        return super().extract(relation, passages)


class Fragile(Deals):
    def extract(self, relation, passages):
        if any("Buyer2" in passage.sentence for passage in passages):
            os._exit(3)
        return super().extract(relation, passages)


class PacedDealsAndStaff(PacedDeals):
    def extract(self, relation, passages):
        if relation.name == "acquisition":
            return super().extract(relation, passages)
        found = (STAFF.findall(passage.sentence) for passage in passages)
        return [[Finding({"company": c, "employees": n}, 0.9) for c, n in own] for own in found]
