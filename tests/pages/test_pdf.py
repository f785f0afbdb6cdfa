import pytest

from adhoc.model.errors import AdhocError
from adhoc.model.page import Document
from adhoc.pages.parse import parse

LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"


def pdf(*pages, trailer=""):
    """Each page is a list of lines."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 800]>>",
        "<</Title(Annual report)>>",
    ]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for lines in pages:
        content = "BT /F 11 Tf 14 TL 50 750 Td " + "".join(f"({x}) Tj T* " for x in lines) + "ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R{font}>>")
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R{trailer}>>\n%%EOF".encode()


def test_pages_keep_their_numbers_and_lines_are_joined():
    first = [
        "Overview",
        "Halbrecht completed its acquisition of Fjellvik Energi in the",
        "autumn, after the competition authorities of three coun-",
        "tries had cleared it and the shareholders of both firms had",
        "voted.",
        "Sales rose.",
    ]
    body = pdf(first, [], ["Third page."])
    page = parse(Document("u", body, "application/octet-stream"), rough=True)
    assert (page.title, page.rough) == ("Annual report", False)
    assert page.text == (
        "Overview\nHalbrecht completed its acquisition of Fjellvik Energi in the autumn, after "
        "the competition authorities of three countries had cleared it and the shareholders of "
        "both firms had voted.\nSales rose.\n\f\n\fThird page.\n\f"
    )


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (pdf([], []), "no text"),
        (pdf(["Secret"], trailer=LOCK), "encrypted"),
        (pdf(["Cut"])[:60], "damaged"),
    ],
    ids=["images", "encrypted", "damaged"],
)
def test_unreadable(body, reason):
    with pytest.raises(AdhocError, match=reason):
        parse(Document("u", body, "application/pdf"))
