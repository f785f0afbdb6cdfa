"""Draws docs/profile.png and docs/report.png from the fixtures. Needs Chromium.

`python scripts/report_pictures.py [DATABASE]`. Given a database, it gathers nothing.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import adhoc
from adhoc.export.profile_page import profile_page
from adhoc.export.report import report
from adhoc.session.profile import gather_profile

ROOT = Path(__file__).resolve().parent.parent
COMPANY = "Halbrecht"
QUERY = """SELECT company, employees, headquarters, founded FROM companies
WHERE employees > 1000 ORDER BY employees DESC"""
WIDTH = 900
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync --hide-scrollbars
           --disable-background-networking --disable-component-update
           --force-device-scale-factor=1.5"""


def draw(name: str, page: str, folder: Path) -> None:
    """Leaves out the end of the page, which tells how it was made."""
    source, shot = folder / f"{name}.html", folder / f"{name}.png"
    source.write_text(f"{page}<style>footer, #coverage {{ display: none }}</style>", "utf-8")
    own = [f"--user-data-dir={folder / 'browser'}", f"--window-size={WIDTH},1400"]
    own += ["--no-sandbox"] * (os.geteuid() == 0)
    command = ["chromium", *FLAGS.split(), *own, f"--screenshot={shot}", source.as_uri()]
    subprocess.run(command, check=True, capture_output=True)
    with Image.open(shot) as whole:
        picture = whole.convert("RGB")
    picture = ImageOps.expand(picture.crop(ImageOps.invert(picture).getbbox()), 32, "white")
    picture.quantize().save(ROOT / "docs" / f"{name}.png", optimize=True)


def main() -> None:
    database, within = (sys.argv[1], 0) if sys.argv[1:] else (":memory:", 120)
    with adhoc.connect(database, corpus=ROOT / "fixtures" / "web", within=within) as db:
        profile = "".join(profile_page(gather_profile(db, COMPANY), None))
        answer = "".join(report(db.sql(QUERY), db, "The largest employers"))
    with tempfile.TemporaryDirectory() as folder:
        draw("profile", profile, Path(folder))
        draw("report", "<details open>".join(answer.rsplit("<details>", 1)), Path(folder))


if __name__ == "__main__":
    main()
