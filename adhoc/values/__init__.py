"""Dates, money, numbers and places, read from their text."""
