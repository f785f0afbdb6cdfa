"""LEARN RELATION: from a few pairs to patterns, and from patterns to more pairs."""
