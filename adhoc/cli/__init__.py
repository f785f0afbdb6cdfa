"""The command line: each command parses, calls the library and renders.

`adhoc --help` imports every command's module, so those import the library inside their functions.
"""

import os
from typing import NoReturn

from adhoc.model.collector import collect_seldom
from adhoc.model.scratch import remove_scratch_folder


def main() -> NoReturn:
    collect_seldom()
    try:
        from adhoc.cli.app import run

        status = run()
    except KeyboardInterrupt:
        status = 130
    remove_scratch_folder()
    # All is closed and flushed, and Python would wait for a name look-up that is stuck on a thread.
    os._exit(status)
