"""The plain data that all layers share."""
