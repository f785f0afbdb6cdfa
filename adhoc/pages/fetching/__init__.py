"""The parts of the fetcher."""
