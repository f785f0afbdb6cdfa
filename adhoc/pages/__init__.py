"""From the web or a corpus to documents, pages and passages."""
