"""Reads users' own relations, by asking a model their questions."""
