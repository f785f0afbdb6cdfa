"""Invented pages for a real MediaWiki. Run as a module, it prints them as a dump to import."""

from xml.sax.saxutils import escape

INFOBOX = """<table class="infobox ib-company vcard"><caption>{{{name|{{PAGENAME}}}}}</caption>
<tr><th scope="row" class="infobox-label">Number of employees</th>
<td class="infobox-data">{{{employees|12}}}</td></tr></table>"""


def article(description, text, infobox=""):
    return f"{{{{Short description|{description}}}}}\n{infobox}\n{text}"


def company(text, employees=12):
    return article("Invented company", text, f"{{{{Infobox company|employees={employees}}}}}")


PAGES = {
    "Template:Infobox company": INFOBOX,
    "Template:Short description": '<div class="shortdescription" hidden>{{{1}}}</div>',
    "Orla Mills": company(
        "'''Orla Mills''' is a maker of wool cloth.\n\n== Purchases ==\n"
        "In 2021, Orla Mills acquired Quillbase for $40 million.",
        employees="1,250",
    ),
    "Tarn Weaving": "#REDIRECT [[Orla Mills]]\n[[Category:Redirects from moves]]",
    "Quillbase": "#REDIRECT [[Orla Mills]]\n[[Category:Redirects from subsidiaries]]",
    "Fenwick Dyes": "#REDIRECT [[Orla Mills#Purchases]]",
    "Zürich Looms & Sons": company("'''Zürich Looms & Sons''' builds looms."),
    "Quince": article("Fruit", "The '''quince''' is a fruit."),
    "Quince Inc.": company("'''Quince Inc.''' makes clocks."),
    "Heron": "'''Heron''' may be a [[Heron (company)|company]].<div id=\"disambigbox\"></div>",
    "Heron (company)": company("'''Heron''' makes boats."),
    "Talk:Orla Mills": "Is this right?",
    **{f"Spindle {n}": f"Quillon Ink bought spindle works {n}." for n in range(25)},
}


def dump():
    pages = "".join(
        f"<page><title>{escape(title)}</title><revision><timestamp>2025-03-04T10:00:00Z</timestamp>"
        f"<contributor><ip>127.0.0.1</ip></contributor><text>{escape(text)}</text></revision></page>"
        for title, text in PAGES.items()
    )
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{pages}</mediawiki>'


if __name__ == "__main__":
    print(dump().encode("ascii", "xmlcharrefreplace").decode())
