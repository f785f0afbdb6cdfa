"""Names of companies and people: their keys, and the entities that they stand for."""
