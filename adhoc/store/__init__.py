"""The only writer of the DuckDB file: schema, entities, facts and the record of runs."""
