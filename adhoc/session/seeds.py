"""The seeds of LEARN RELATION, from a file, a table or a query."""

from collections.abc import Mapping

from adhoc.engine.resources import Resources
from adhoc.lists.seeds import MOST_SEEDS, checked_seeds, is_list, seeds_in_file
from adhoc.model.errors import AdhocError
from adhoc.sql.catalog import Catalog
from adhoc.sql.planner import plan
from adhoc.sql.statements import LearnRelation
from adhoc.sql.tokens import quote_text, tokenize
from adhoc.store.store import Store


def read_seeds(
    statement: LearnRelation, store: Store, resources: Resources, params: Mapping[str, object]
) -> list[tuple[str, str]]:
    """A query reads what is stored, and gathers nothing."""
    source, columns = statement.seeds, [column.name for column in statement.relation.columns]
    if source is None:
        return []
    if source.startswith("$"):
        name = source[1:].strip().lower()
        if not (given := [value for key, value in params.items() if key.lower() == name]):
            raise AdhocError(f"${name} has no value: give it the name of the seeds' file")
        source = quote_text(str(given[0]))
    if source.startswith("'") and is_list(file := tokenize(source)[0].unquoted):
        return seeds_in_file(file, columns)
    catalog = Catalog(store.connection, store.relations())
    planned = plan(f"FROM {source} LIMIT {100 * MOST_SEEDS}", catalog, params)
    rows = catalog.rows(planned.sql, planned.params)
    header = [column[0] for column in store.connection.description]
    if len(header) != 2:
        raise AdhocError(
            f"a seed has two columns ({', '.join(columns)}), but FROM gives {len(header)} "
            f"({', '.join(header)[:200]}): pick them with FROM (SELECT ...)"
        )
    seeds = checked_seeds(rows, header, columns, "the table of seeds")
    if planned.demands:
        _refuse_private({name for seed in seeds for name in seed}, store, resources)
    return seeds


def _refuse_private(names: set[str], store: Store, resources: Resources) -> None:
    resources.find_corpora(lambda _: None)
    if resources.web and (private := store.private_names(names, resources.own_sources)):
        raise AdhocError(
            f"{min(private)} is known only from a local corpus, so it does not go to a search of "
            "the web: give that corpus too with --corpus, or leave the seed out"
        )
