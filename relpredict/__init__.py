"""Predicts which text a slow relation extractor will find facts in."""
