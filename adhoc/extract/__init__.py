"""Extractors, and the step from their raw answers to mentions."""
