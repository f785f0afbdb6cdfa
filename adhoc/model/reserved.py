"""The names that are adhoc's in every database.

The list never grows. A name that a later release adds gives way to a user's table, view, DataFrame
or relation, so that an upgrade breaks no program.
"""

RESERVED_TABLES = frozenset((
    "aliases", "companies", "corrections", "coverage", "evidence", "pages", "patterns", "rejected",
    "runs", "searches", "unreadable",
))  # fmt: skip
RESERVED_NAMES = RESERVED_TABLES | frozenset((
    "acquisition", "company_affiliates", "company_employees_number", "company_expansion",
    "company_founded", "company_location", "company_product", "company_reorganization",
    "company_technology", "company_ticker", "conviction", "employment_relation", "family_relation",
    "person_attributes", "person_career", "person_communication", "person_education",
    "person_travel",
))  # fmt: skip

FIRST_SUMMARY_COLUMNS = tuple(
    name + suffix
    for name in ("employees", "headquarters", "founded", "ticker")
    for suffix in ("", "_url", "_rivals")
)
"""These keep their places in `companies`, ahead of the columns that were added later."""
