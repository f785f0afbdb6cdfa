"""Scans: a whole corpus is ranked, and its best share read, here or on a Dask cluster."""
