"""Asks the user of a terminal for the contact that Wikipedia and the SEC want."""

import sys
from dataclasses import replace

from adhoc.cli.terminal import tell
from adhoc.model.errors import AdhocError
from adhoc.model.identity import has_email
from adhoc.model.settings import Settings
from adhoc.search.registry import chosen_searches
from adhoc.session.settings import save_setting, user_file

EXPLANATION = """\
Wikipedia and the SEC refuse programs that do not say who runs them. Give an email address \
(for both) or your website's URL (for Wikipedia alone).
Wikipedia, the SEC and every site whose pages adhoc fetches will see it with each request.
It is saved in {file}. Press Enter alone to go on without one."""


def with_contact(settings: Settings) -> Settings:
    """Asks only if a chosen search needs a contact, there is none, and someone can answer."""
    services = {spec.partition("=")[0].strip().lower() for spec in chosen_searches(settings)}
    can_ask = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    if settings.contact or not (can_ask and services & {"wikipedia", "edgar"}):
        return settings
    tell(EXPLANATION.format(file=user_file()))
    if not (contact := _read_contact()):
        return settings
    try:
        origin = str(save_setting("contact", contact))
    except AdhocError as error:
        origin = "the prompt"
        tell(f"Used for now only: {error}", "yellow")
    return replace(settings, contact=contact, origins={**settings.origins, "contact": origin})


def _read_contact() -> str:
    while True:
        print("Your contact: ", end="", file=sys.stderr, flush=True)  # stdout may be a file
        text = " ".join(sys.stdin.readline().split())
        is_url = text.lower().startswith(("http://", "https://")) and "." in text
        if not text or (text.isprintable() and (is_url or has_email(text))):
            return text
        tell("That is neither an email address nor a URL that starts with https://.", "yellow")
