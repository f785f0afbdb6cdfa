"""The facts that a document states as structure, by the built-in relations."""

from adhoc.extract.mentions import stated_mentions
from adhoc.pages.parse import parse
from adhoc.session.session import builtin_relations

RELATIONS = builtin_relations()


def mentions(document, relation):
    return stated_mentions(parse(document), RELATIONS[relation])


def stated(document, relation, *columns):
    return [tuple(m.values[name] for name in columns) for m in mentions(document, relation)]
