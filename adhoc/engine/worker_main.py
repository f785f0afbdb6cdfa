"""A worker process: runs the pickled calls on its standard input, one at a time.

A message that is a Settings object, and no call, gives the settings for the calls after it.
"""

import os
import pickle
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn

from adhoc.model.collector import collect_seldom
from adhoc.model.errors import AdhocError
from adhoc.model.settings import Settings, using


def _receive(calls: BinaryIO, messages: SimpleQueue[Any]) -> NoReturn:
    """Ends the process when the pipe closes, also in the middle of a call.

    The parent's process id would not tell: in a Windows venv, the parent is a launcher.
    """
    try:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(calls))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def serve() -> NoReturn:
    collect_seldom()
    # The pipes move aside, so that an extractor that prints or reads can't corrupt them.
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    messages: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_receive, args=[calls, messages], daemon=True).start()
    settings = Settings()
    while True:
        if isinstance(message := messages.get(), Settings):
            settings = message
            continue
        function, arguments = message
        try:
            with using(settings):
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
    except BrokenPipeError:
        pass  # the parent has gone
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)  # Python's own exit would wait for the thread that reads
