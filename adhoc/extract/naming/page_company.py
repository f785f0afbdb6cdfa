"""The company that a page is about, and the words by which its prose refers to a company."""

import re
from functools import cached_property

from adhoc.extract.naming.companies import Companies
from adhoc.extract.naming.entries import Entry
from adhoc.extract.naming.issuers import Issuer
from adhoc.extract.naming.people import People
from adhoc.extract.naming.runs import Prose
from adhoc.names.short_names import remainder

REFERENCE_AT_END = re.compile(r"\b(?i:(?:the )(company|firm|corporation|group)(?:['’]s)?|(it)s?)$")


class PageCompany:
    def __init__(self, prose: Prose, subject: str) -> None:
        """`subject` is the company that a register says the page is about, if any."""
        self.prose, self._subject = prose, subject
        self.entry, self.people = Entry(prose), People(prose)
        self.issuer = Issuer(prose, self.entry, subject)
        self.companies = Companies(prose, self.people, self.issuer, self.entry)

    @cached_property
    def name(self) -> str | None:
        """The company whose entry or filing this is, under its present name."""
        return self.prose.heading if self.entry.exists else self._subject or self.issuer.filer

    def is_named(self, name: str) -> bool:
        own = (self.name, self.entry.legal_name)
        return any(each and (remainder(name, each) is not None) for each in own)

    def behind(self, word: re.Match[str], offset: int = 0) -> str | None:
        """The match's last group is a pronoun, or the noun of "the company"."""
        noun = word[word.lastindex or 0]
        is_term = noun in ("Company", "Corporation")
        return self.companies.behind(noun.lower(), offset + word.start(), capitalised=is_term)
