"""Errors whose message is written for the user, and is shown without a traceback."""


class AdhocError(Exception):
    """Something failed for a cause that the message names."""


class UsageError(AdhocError):
    """The command or its options are wrong."""
