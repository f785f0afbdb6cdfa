"""Answers as text, files and reports, in which a page's text stays text."""
