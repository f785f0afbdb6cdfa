"""The facts that a page states in labelled fields, read by the relation's LABELS."""

from adhoc.model.mention import Finding
from adhoc.model.page import Page, Record
from adhoc.model.relation import Relation


def stated_findings(page: Page, relation: Relation) -> dict[Record, list[Finding]]:
    """Each record that is labelled as the relation's, with its facts. Its names are whole."""
    return {}
