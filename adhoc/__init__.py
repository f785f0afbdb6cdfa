"""SQL over facts that are still buried in pages."""
