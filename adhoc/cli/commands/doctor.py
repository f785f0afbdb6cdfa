"""`adhoc doctor`."""

from adhoc.cli.exit_status import Status
from adhoc.cli.options import command
from adhoc.model.settings import Settings


@command("db", "corpus", "search", "extractor", "allow_private")
def doctor(settings: Settings) -> Status:
    """Check the model, sources and database, and say how to mend each.

    Sends one small search to each backend that a query would use.
    """
    from adhoc.cli.contact import with_contact
    from adhoc.cli.terminal import say
    from adhoc.session.doctor import examine
    from adhoc.session.text import plain_line

    status = Status.DONE
    for check in examine(with_contact(settings)):
        line = f"{check.subject}: {plain_line(check.detail)}"
        if check.remedy:
            say(f"FAIL {line}", "red")
            say(f"     To mend it: {check.remedy}.")
            status = Status.ERROR
        else:
            say(f"ok   {line}")
    return status
