"""A query: its goals, searches, fetch queue and frontier."""
