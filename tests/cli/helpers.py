import csv
import io
import json
import os
import re
import select
import subprocess
import sys
import termios
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
WEB = ROOT / "fixtures" / "web"
LOOKUP = "tests.lookup:Lookup"
ADHOC = [sys.executable, "-m", "adhoc"]
PATIENCE = 90


def csv_rows(text):
    return list(csv.reader(io.StringIO(text)))


def records(text):
    return [json.loads(line) for line in text.splitlines()]


class Terminal:
    """adhoc on a pseudo-terminal of 80 columns."""

    def __init__(self, *arguments):
        self._main, other = os.openpty()
        termios.tcsetwinsize(other, (40, 80))
        start = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
        self.process = subprocess.Popen(
            [sys.executable, "-c", start, *ADHOC, *arguments],
            stdin=other,
            env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
        )
        os.close(other)
        self.raw, self._seen = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._main)

    def type(self, keys):
        os.write(self._main, keys.encode())

    def expect(self, pattern):
        """The text up to and with the next match, without escapes."""
        while True:
            text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]?|\r", "", self.raw.decode(errors="ignore"))
            if match := re.compile(pattern).search(text, self._seen):
                start, self._seen = self._seen, match.end()
                return text[start : match.end()]
            assert select.select([self._main], [], [], PATIENCE)[0], text[self._seen :]
            self.raw += os.read(self._main, 65536)

    def ask(self, line, pattern):
        self.type(line + "\r")
        answer = self.expect(pattern)
        self.expect("adhoc>")
        return answer
