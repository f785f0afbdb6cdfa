"""The one reader of CSV files and workbooks that hold lists and seeds."""
