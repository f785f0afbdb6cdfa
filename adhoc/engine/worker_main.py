"""A worker process: runs the pickled calls on its standard input, one at a time."""

import os
import pickle
import sys
import threading
import time

from adhoc.model.errors import AdhocError


def _exit_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def serve() -> None:
    # The pipes move aside, so that an extractor that prints or reads can't corrupt them.
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_exit_when_orphaned, args=[int(sys.argv[1])], daemon=True).start()
    while calls.peek():
        function, arguments = pickle.load(calls)
        try:
            reply = pickle.dumps((True, function(*arguments)))
        except AdhocError as error:
            reply = pickle.dumps((False, str(error)))
        except Exception as error:
            reply = pickle.dumps((False, f"{type(error).__name__}: {error}"))
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    try:
        serve()
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):
        os._exit(1)  # the parent has gone
