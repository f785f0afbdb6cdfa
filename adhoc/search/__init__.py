"""Keyword searches: over a local corpus, and over services on the web."""
