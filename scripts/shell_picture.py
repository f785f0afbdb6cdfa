"""Draws docs/shell.svg: the real shell at work on the fixtures. Needs tmux.

Arguments go to adhoc: `python scripts/shell_picture.py --extractor tests.lookup:Lookup`.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

ROOT = Path(__file__).resolve().parent.parent
TYPED = (
    "SELECT a.acquirer, c.employees, a.acquired, a.status, a.price_text\n"
    "FROM acquisition a LEFT JOIN companies c ON c.company = a.acquirer\n"
    "ORDER BY a.acquirer, a.acquired WITHIN 2m;\n",
    ".why 1\n",
)
PATIENCE = 300  # seconds; the first run downloads the model
THEME = TerminalTheme(
    (30, 33, 39),
    (220, 223, 228),
    [
        *((40, 44, 52), (224, 108, 117), (152, 195, 121), (229, 192, 123)),
        *((97, 175, 239), (198, 120, 221), (86, 182, 194), (220, 223, 228)),
    ],
)
# Rich's own template loads a font from the web, which a README's viewer blocks.
SVG = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{
  font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace; font-size: {char_height}px;
}}
.{unique_id}-title {{ font: bold 18px sans-serif; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}<g class="{unique_id}-matrix">{matrix}</g>
</g>
</svg>
"""


def record(folder: Path) -> Text:
    def tmux(*arguments: str) -> str:
        command = ["tmux", "-u", "-f", os.devnull, "-S", str(folder / "tmux"), *arguments]
        return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout

    def screen_at_prompt(number: int) -> Text:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            screen = Text.from_ansi(tmux("capture-pane", "-p", "-e"))
            screen.rstrip()
            if screen.plain.count("adhoc>") == number and screen.plain.endswith("adhoc>"):
                return screen
            time.sleep(0.2)
        sys.exit(f"The shell did not come back to its prompt:\n{screen.plain}")

    (folder / "web").symlink_to(ROOT / "fixtures" / "web")
    os.environ |= {"ADHOC_DATA_DIR": str(folder), "PYTHONPATH": str(ROOT)}
    adhoc = [sys.executable, "-m", "adhoc", "--corpus", "web", *sys.argv[1:]]
    tmux("new-session", "-d", "-x", "80", "-y", "120", "-c", str(folder), *adhoc)
    try:
        for number, text in enumerate(TYPED, 1):
            screen_at_prompt(number)
            tmux("send-keys", "-l", text.replace("\n", "\r"))
        return screen_at_prompt(len(TYPED) + 1)
    finally:
        tmux("kill-server")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        screen = record(Path(folder))
    console = Console(record=True, width=80, file=io.StringIO())
    for line in screen.split("\n"):
        # The picture should not tell where its maker keeps the repository.
        if (start := line.plain.find(ROOT.as_uri())) >= 0:
            line = line[:start] + line[start + len(ROOT.as_uri()) + 1 :]
        console.print(line)
    svg = console.export_svg(title="adhoc", theme=THEME, code_format=SVG, unique_id="shell")
    (ROOT / "docs" / "shell.svg").write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    main()
