"""Invented pages about deals, with each sentence's number of facts."""

import random

KEYWORDS = ("acquired", "sold to")
SYLLABLES = ["bar", "cor", "dex", "fin", "gal", "hol", "jun", "kel", "lum", "mor", "nov", "pex"]
FILLER = "quietly recently finally duly soon later again reportedly swiftly suddenly".split()  # noqa: SIM905
FACTS = (
    "{a} {x} acquired {b} for ${n} million, said {c}.",
    "{a} was {x} sold to {b} in a deal led by {c}.",
    "In week {n}, {a} {x} snapped up {b}, a rival of {c}.",
)
OTHERS = (
    "The staff of {a} {x} acquired a taste for tea from {b} and {c}.",
    "Shares in {a} {x} fell by {n} points against {b} and {c}.",
    "It {x} rained for {n} days at the offices of {a} near {b}.",
    "{a} {x} hired {n} people, and {b} is cutting its prices.",
)


def sentence(rng, templates):
    a, b, c = ("".join(rng.sample(SYLLABLES, 3)).title() for _ in range(3))
    return rng.choice(templates).format(a=a, b=b, c=c, n=rng.randint(2, 900), x=rng.choice(FILLER))


def make_pages(count, seed=0):
    """Every third page holds one fact."""
    rng = random.Random(seed)
    pages, facts = [], []
    for number in range(count):
        labels = [0] * 5
        labels[rng.randrange(5)] = int(number % 3 == 0)
        pages.append([sentence(rng, FACTS if label else OTHERS) for label in labels])
        facts.append(labels)
    return pages, facts
