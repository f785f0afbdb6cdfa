from tests.engine.full_scan import Comparison


def test_gathering_gives_what_stock_duckdb_gives_over_a_full_scan():
    with Comparison() as comparison:
        assert [query.sql for query in comparison.queries(12) if not comparison.agrees(query)] == []
