"""The errors that this library raises."""


class DataError(ValueError):
    """Pages, labels or weights that cannot be fitted or evaluated."""


class ModelFileError(ValueError):
    """A saved model that is damaged, or comes from a newer version."""
