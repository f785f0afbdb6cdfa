"""The extractor that matches the rows of the table `patterns`."""
