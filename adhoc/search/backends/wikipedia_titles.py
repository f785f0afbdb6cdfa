"""Which Wikipedia titles a name may have, and which of their pages are the name's own."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.relation import ColumnType
from adhoc.names.keys import has_legal_form, name_key
from adhoc.names.search_names import bare_name, untagged
from adhoc.names.short_names import adds_little, initials
from adhoc.search.replies import text_of

COMPANY_TEMPLATES = tuple(
    f"Template:Infobox {kind}"
    for kind in ("company", "airline", "organization", "law firm", "publisher", "rail")
)
SAME_NAME_CATEGORIES = tuple(
    f"Category:Redirects from {kind}"
    for kind in (
        *("moves", "former names", "alternative names", "short names", "long names"),
        *("official names", "initialisms", "acronyms", "abbreviations", "stock symbols"),
        *("alternative spellings", "modifications", "titles without diacritics"),
    )
)
"""How Wikipedia marks a redirect that is another name, and not a subsidiary or a product."""

_ENDINGS = (" (company)", " Inc.", ", Inc.", " Corporation", " Group", " plc", " AG", " Company")
_NO_TITLE = re.compile(r"[|#<>\[\]{}]")
_LONGEST_TITLE = 150  # percent-encoded; 50 of them fit in the 8 KB that a server allows a URL


def titles_for(name: str, kind: ColumnType) -> list[str]:
    """The name as written, then the other titles that its article may have, likeliest first."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    plain = untagged(name)[0]
    cased = plain.title() if plain.islower() or plain.isupper() else plain
    titles = [name, cased]
    if kind is ColumnType.COMPANY:
        bare = bare_name(cased)
        if has_legal_form(plain):  # with another form it would be another company
            titles = [name, bare, cased, f"{bare} (company)", bare_name(plain)]
        else:
            titles += [bare + ending for ending in ("", *_ENDINGS)]
    return [
        title
        for title in dict.fromkeys(titles)
        if title and title.isprintable() and not _NO_TITLE.search(title)
        if len(quote(title)) <= _LONGEST_TITLE
    ]


@dataclass(frozen=True, slots=True)
class Article:
    title: str
    url: str
    description: str
    has_company_infobox: bool
    redirect: str | None
    """The title that led here, if that is a redirect to the whole article."""
    is_section: bool
    """Whether a redirect led to one section of it."""
    is_disambiguation: bool

    @property
    def is_about_title(self) -> bool:
        return not (self.is_section or self.is_disambiguation)

    @property
    def name(self) -> str:
        return untagged(self.title)[0]

    @property
    def is_company(self) -> bool:
        return self.has_company_infobox or self.title.endswith(" (company)")

    @property
    def is_redirect_doubtful(self) -> bool:
        """Wikipedia also redirects a bought company to its buyer, and a brand to its owner.

        Its articles have short descriptions. A wiki without them sorts no redirects either, and
        is taken at its word.
        """
        if not (self.redirect and self.description):
            return False
        other, kind = untagged(self.redirect)[0], ColumnType.COMPANY
        return not (
            name_key(kind, other) == name_key(kind, self.name)
            or adds_little(other, self.name)
            or other == initials(self.name)
            or self.name == initials(other)
        )

    def link(self) -> Iterator[NameLink]:
        if self.redirect and (other := untagged(self.redirect)[0]) != self.name:
            quoted = f"{self.title} (Redirected from {self.redirect})"
            yield NameLink(self.name, other, LinkKind.REDIRECT, quoted, self.url)


def read_articles(titles: Sequence[str], reply: Mapping[str, Any]) -> dict[str, Article | None]:
    """The article of each title; None for a missing one."""
    normalized = {each["from"]: each["to"] for each in reply.get("normalized", ())}
    redirects = {each["from"]: each for each in reply.get("redirects", ())}
    pages = {page["title"]: page for page in reply.get("pages", ())}

    def article(title: str) -> Article | None:
        start = title = normalized.get(title, title)
        passed: set[str] = set()
        while title in redirects and title not in passed:
            passed.add(title)
            title = redirects[title]["to"]
        page = pages.get(title, {})
        properties = page.get("pageprops", {})
        if page.get("ns") != 0 or "missing" in page:
            return None
        is_section = any("tofragment" in redirects[each] for each in passed)
        return Article(
            text_of(page["title"]),
            text_of(page["fullurl"]),
            text_of(properties.get("wikibase-shortdesc")),
            any(each["title"] in COMPANY_TEMPLATES for each in page.get("templates", ())),
            start if passed and not is_section else None,
            is_section,
            "disambiguation" in properties,
        )

    return {title: article(title) for title in titles}


def _sure_articles(found: Sequence[Article | None], kind: ColumnType) -> list[Article]:
    """Those known to be the name's, given the article of each of its titles, in their order."""
    whole = [each if each and each.is_about_title else None for each in found]
    if kind is not ColumnType.COMPANY:
        return [each for each in whole if each and not each.is_company][:1]
    if whole and whole[0] and (whole[0].is_company or has_legal_form(whole[0].name)):
        return [whole[0]]
    return list({e.url: e for e in reversed(whole) if e and e.is_company}.values())[::-1]


def is_settled(found: Sequence[Article | None], kind: ColumnType) -> bool:
    """A name with several meanings may be several companies', so all its titles are asked for."""
    has_meanings = any(each and each.is_disambiguation for each in found)
    return not has_meanings and bool(_sure_articles(found, kind))


def own_articles(found: Sequence[Article | None], kind: ColumnType) -> list[Article]:
    """The sure ones. Else the first, unless Wikipedia describes it: then it is the fruit."""
    plain = [each for each in found if each and each.is_about_title and not each.description]
    return _sure_articles(found, kind) or plain[:1]
