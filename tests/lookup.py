"""Quick extractors for tests of everything but the model: `--extractor tests.lookup:Lookup`."""

import json
import re
import time
from pathlib import Path

from adhoc.model.mention import Finding

FACTS = json.loads((Path(__file__).parent.parent / "fixtures" / "facts.json").read_bytes())
STATUS = {
    "cancelled": r"called off|abandon|cancel|dropped|walked away",
    "completed": r"completed|acquired|bought|purchased",
    "rumoured": r"in talks|rumou?r|said to",
    "announced": r"",
}
PRICE = re.compile(r"[$€£][\d.]+ million")


def spelling(value, text):
    """The value, or its first word, as the text has it."""
    value = f"{value:,}" if isinstance(value, int) and not 1800 < value < 2100 else str(value)
    for form in (value, value.split()[0]):
        if match := re.search(rf"(?<!\w){re.escape(form)}(?!\w)", text):
            return match[0]
    return None


class Lookup:
    """Finds a fact of fixtures/facts.json where a sentence has its last key, near the others."""

    version = "1"

    def extract(self, relation, passages):
        return [list(self.findings(relation, passage)) for passage in passages]

    def findings(self, relation, passage):
        sentence = passage.sentence
        for fact in FACTS.get(relation.name, ()):
            spans = {column: spelling(value, passage.text) for column, value in fact.items()}
            last = list(fact)[-1]
            if not all(spans.values()) or not spelling(fact[last], sentence):
                continue
            if relation.name == "acquisition":
                if not spelling(fact["acquirer"], sentence):
                    continue
                spans["status"] = next(s for s, cue in STATUS.items() if re.search(cue, sentence))
                spans |= {"price": price[0]} if (price := PRICE.search(sentence)) else {}
            if relation.name == "company_location" and re.search("eadquarter|based", sentence):
                spans["location_type"] = "headquarters"
            yield Finding(spans, 0.9)


class Slow(Lookup):
    def extract(self, relation, passages):
        time.sleep(0.05 * len(passages))
        return super().extract(relation, passages)


class Stuck(Lookup):
    def extract(self, relation, passages):
        while True:
            time.sleep(1)
