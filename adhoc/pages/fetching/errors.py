"""Why a page could not be had. No message holds a URL, which may carry credentials."""

from adhoc.model.errors import AdhocError


class FetchError(AdhocError):
    """The message is a short reason, the same for all pages that failed in the same way."""


class PrivateAddressError(FetchError):
    def __init__(self, message: str = "a private address (--allow-private permits it)") -> None:
        super().__init__(message)
