"""Legal forms, such as "Inc." and "Sp. z o.o.", and the countries that have them.

They are cleanco's, in lower case and without full stops. Stored keys depend on them, so a change
here needs a migration.
"""

import re
from collections import defaultdict
from functools import lru_cache

from anyascii import anyascii
from cleanco.termdata import terms_by_country, terms_by_type

_MISSING = {
    "Austria": "aktiengesellschaft, gmbh, se",
    "Belgium": "bv, nv, sa, se",
    "Canada": "corp, corporation, inc, incorporated, limited, ltd, ltee, ulc",
    "Denmark": "aps, as",
    "France": "sa, se",
    "Germany": "aktiengesellschaft, kg, mbh, se",
    "India": "pvt, private limited, private ltd, limited",
    "Indonesia": "persero, tbk",
    "Ireland": "dac, limited, ltd, plc, public limited company",
    "Japan": "co, company, corp, corporation, inc, kabushiki kaisha, limited, ltd",
    "Malaysia": "berhad",
    "Mexico": "s de rl de cv, sab de cv, sapi de cv",
    "Netherlands": "se",
    "Poland": "sp z o o, sp z oo",
    "Russia": "cjsc, jsc, ojsc, pao, pjsc",
    "Sweden": "aktiebolag, publ",
    "Switzerland": "ag, aktiengesellschaft",
    "Thailand": "pcl, public company limited",
    "Ukraine": "jsc, pjsc",
    "United Arab Emirates": "fzco, fze, jsc, llc, pjsc",
    "United Kingdom": "public limited company",
    "United States of America": "pbc",
    "Australia": "limited, ltd, pty",
}
_MISPLACED = {("Switzerland", "ab"), ("Argentina", "se")}
_SHORT_FORMS = """ab ag as bv co dd hf kg kk lp nv oy sa se sl aps asa bhd dac doo ehf fze inc jsc
    kft lda llc llp ltd mbh oao ohg ooo oyj pao pbc pcl plc pte pty pvt sab sae sas spa srl sro tbk
    ulc zao zrt"""
"""The forms of up to three letters that are taken. The others, such as UK, GP and AD, are more
often part of the name."""
_WORDS = {
    "private",
    "unlimited",
    "coop",
    "etat",
    "amba",
    "scop",
    "sogepa",
    "koop",
    "scoop",
    "sapa",
    "secs",
}

PREFIX_FORMS = ("cjsc", "jsc", "oao", "ojsc", "ooo", "oy", "pao", "pjsc", "pt", "zao")
"""Those that stand before a name. AB and AS can too, but so they do in AB Foods and AS Roma."""


def _plain(term: str) -> str:
    words = anyascii(term).lower().replace(".", "").replace("&", " and ").replace("/", " ")
    return " ".join(words.split())


def _countries_by_form() -> dict[str, frozenset[str]]:
    countries: dict[str, set[str]] = defaultdict(set)
    for country, terms in terms_by_country.items():
        for form in map(_plain, [*terms, *_MISSING.get(country, "").split(", ")]):
            if (country, form) not in _MISPLACED:
                countries[form].add(country)
    for country in _MISSING.keys() - terms_by_country.keys():
        for form in _MISSING[country].split(", "):
            countries[form].add(country)
    for terms in terms_by_type.values():
        for form in map(_plain, terms):
            countries.setdefault(form, set())
    countries["a s"] |= countries["as"]
    return {form: frozenset(some) for form, some in countries.items()}


_COUNTRIES = _countries_by_form()
SUFFIX_FORMS = tuple(
    sorted(
        (
            form
            for form in _COUNTRIES
            if re.fullmatch("[a-z ]+", form) and form not in _WORDS
            if len(form) > 3 or form in ("a s", *_SHORT_FORMS.split())
        ),
        key=lambda form: (-len(form), form),
    )
)
"""Longest first."""
LEGAL_FORMS = frozenset(form for form in SUFFIX_FORMS if " " not in form)
"""The single words that can end a company's name."""


@lru_cache(maxsize=1024)
def countries_of(forms: tuple[str, ...]) -> frozenset[str]:
    """Where a company with these forms can be registered. Empty if they do not tell."""
    # The "& Co." of "SE & Co. KGaA" is no sign of America.
    telling = (*(form for form in forms[:-1] if form != "and co"), *forms[-1:])
    return frozenset().union(*(_COUNTRIES.get(form, ()) for form in telling))
