"""The figures that the thesis reports in its tables 5.2 and 5.3."""

DIFFERENCES = (
    "The thesis read about 153,000 pages from a web search engine, a few percent of which held a "
    "fact, labelled by OpenCalais. Its times include cleaning HTML and splitting sentences, on "
    "the hardware of its day. Recall in 5% of the pages depends above all on the share of pages "
    "that hold a fact, so compare it with the perfect ranking's."
)

# Search order: % recall at 5% and 50% of pages. Bigrams and trigrams: AUC, those two, ms a page.
_TABLES = {
    "acquisition": ((20.8, 78.3), (0.958, 71.5, 100.0, 22.9), (0.926, 64.9, 97.5, 23.2)),
    "company_affiliates": ((12.6, 78.6), (0.944, 58.7, 98.6, 21.6), (0.932, 70.6, 96.3, 22.1)),
    "company_employees_number": (
        (16.7, 81.9),
        (0.935, 59.2, 99.5, 25.5),
        (0.949, 72.1, 98.7, 26.0),
    ),
    "company_expansion": ((25.4, 74.5), (0.931, 78.1, 100.0, 19.7), (0.883, 69.0, 98.1, 20.1)),
    "company_founded": ((26.9, 80.3), (0.933, 68.0, 100.0, 19.5), (0.931, 69.3, 97.5, 19.9)),
    "company_location": ((12.2, 70.2), (0.958, 59.1, 100.0, 17.3), (0.952, 61.3, 97.5, 17.6)),
    "company_product": ((11.3, 61.4), (0.939, 53.4, 99.7, 26.5), (0.934, 62.6, 97.0, 27.0)),
    "company_reorganization": ((15.4, 88.8), (0.961, 82.2, 98.9, 34.4), (0.954, 79.9, 98.9, 33.0)),
    "company_technology": ((15.3, 75.8), (0.883, 46.1, 100.0, 23.9), (0.899, 59.3, 95.6, 24.6)),
    "company_ticker": ((8.6, 72.8), (0.999, 100.0, 100.0, 22.3), (0.993, 95.3, 100.0, 22.6)),
    "conviction": ((16.6, 61.9), (0.731, 26.1, 80.9, 41.8), (0.787, 47.6, 90.4, 42.6)),
    "employment_relation": ((8.2, 53.7), (0.841, 46.2, 90.2, 35.9), (0.783, 41.0, 86.5, 35.8)),
    "family_relation": ((12.0, 64.8), (0.772, 28.0, 90.1, 41.0), (0.799, 33.5, 90.6, 40.3)),
    "person_attributes": ((17.5, 75.5), (0.82, 42.7, 87.7, 36.1), (0.803, 41.9, 86.2, 36.3)),
    "person_career": ((8.99, 60.0), (0.845, 28.9, 94.0, 57.1), (0.842, 40.2, 89.9, 58.2)),
    "person_communication": ((13.4, 67.8), (0.772, 29.1, 86.5, 59.5), (0.841, 54.3, 88.2, 43.7)),
    "person_education": ((18.1, 84.4), (0.744, 33.7, 83.1, 45.1), (0.762, 33.7, 85.7, 45.3)),
    "person_travel": ((12.2, 82.2), (0.82, 34.4, 96.6, 49.4), (0.755, 37.7, 80.0, 49.5)),
}

Figures = tuple[float | None, float, float, float | None]


def _by_method() -> dict[tuple[str, str], Figures]:
    figures: dict[tuple[str, str], Figures] = {}
    for relation, ((few, half), bigrams, trigrams) in _TABLES.items():
        figures[relation, "search order"] = (None, few / 100, half / 100, None)
        for method, (auc, few, half, ms) in (("bigrams", bigrams), ("trigrams", trigrams)):
            figures[relation, method] = (auc, few / 100, half / 100, ms)
    return figures


PUBLISHED = _by_method()
"""By relation and method: AUC, recall at 5% and at 50% of the pages, and milliseconds a page."""
