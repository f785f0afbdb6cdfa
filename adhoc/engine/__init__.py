"""Gathers facts until a deadline."""
