"""Writes the database that the upgrade tests open, and the answers that it gave.

When a format is released, run this with that release and commit both files:

    python tests/store/formats/write.py tests/store/formats
"""

import gzip
import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import adhoc

SUPPLIERS = ["Orla Steel", "Pell Glass", "Tarn Tools", "Mirel Foods", "Kessa Mills", "Dovra Paper"]
BUYERS = ["Norwick", "Selka", "Brisco", "Haldane", "Quillon", "Ravenna Motors"]
PAGES = [
    ("2024-02-01", "Vantor AG has agreed to acquire Lumetra Inc. for $40 million."),
    ("2024-06-03", "Vantor completed its acquisition of Lumetra on June 1, 2024."),
    ("2024-06-04", "Vantor bought Marlick Pumps in 2019. Vantor has acquired Brisk Coatings."),
    ("2023-03-05", "VT Group acquired Ashby Seals in March 2023."),
    ("2023-05-02", "Vantor is headquartered in Bonn, Germany. Vantor was founded in 1952."),
    ("2025-05-02", "Vantor (NYSE: VNT) has 1,200 full-time employees."),
    (None, "In 1995 Halden Optics employed 300 people. Halden Optics is based in Jena."),
    (None, "Ida Brandt is the chairman and CEO of Halden Optics."),
    (None, "Olu Marsh is the CEO of Vantor. Tam Ruiz is the former CEO of Vantor."),
    ("2012-01-10", '"Sales rose," said Rolf Eide, the CFO of Vantor.'),
    ("2024-08-01", "Fjørd Energi makes turbines. Fjørd Energi employs 85 people."),
    *((None, f"{a} supplies parts to {b}.") for a, b in zip(SUPPLIERS, BUYERS, strict=True)),
]
SEEDS = ", ".join(f"('{a}', '{b}')" for a, b in zip(SUPPLIERS[:4], BUYERS, strict=False))
GATHERED = [
    "acquisition",
    "company_employees_number",
    "company_location",
    "company_founded",
    "company_ticker",
    "person_career",
    "partnership",
]
SCRIPT = f"""
CREATE RELATION partnership (
  firm company KEY ASK 'Which company is buying another?',
  ally company KEY ASK 'Which company is {{firm}} buying?'
) KEYWORDS ('acquired');
{"".join(f"FROM {relation} WITHIN 2m;" for relation in GATHERED)}
LEARN RELATION supplies (supplier company, customer company) FROM (VALUES {SEEDS}) WITHIN 2m;
CREATE TABLE names AS SELECT 'Vantor' AS name;
CREATE VIEW layoff AS SELECT acquired FROM acquisition WITHIN 0s;
CREATE VIEW every_deal AS SELECT * FROM acquisition WITHIN 0s;
INSERT INTO aliases VALUES ('VT Group', 'Vantor');
INSERT INTO rejected SELECT fact_id FROM acquisition WHERE acquired = 'Brisk Coatings' WITHIN 0s;
INSERT INTO corrections
  SELECT fact_id, 'price', '7e6' FROM acquisition WHERE acquired = 'Marlick Pumps' WITHIN 0s;
"""
TABLES = [
    *GATHERED,
    "supplies",
    "companies",
    "names",
    "layoff",
    "aliases",
    "rejected",
    "corrections",
]
WATCHED = ["FROM acquisition", "SELECT company, employees FROM companies", "FROM companies"]


def write(folder: Path) -> None:
    Path("pages.jsonl").write_text(
        "".join(
            json.dumps({"url": f"https://news.example/{n}", "date": day, "text": text}) + "\n"
            for n, (day, text) in enumerate(PAGES)
        )
    )
    with adhoc.connect("old.duckdb", corpus="pages.jsonl") as session:
        session.sql(SCRIPT)
        for statement in WATCHED:
            with session.only_new(session.sql(f"{statement} WITHIN 0s")):
                pass
        answers = {}
        for table in TABLES:
            result = session.sql(f"SELECT COLUMNS(*)::VARCHAR FROM {table} WITHIN 0s")
            answers[table] = [dict(zip(result.columns, r, strict=True)) for r in result.fetchall()]
        [(version,)] = session.sql("SELECT value FROM adhoc_meta WHERE name = 'format'").fetchall()
    (folder / f"{version}.json").write_text(json.dumps(answers, indent=1) + "\n")
    (folder / f"{version}.duckdb.gz").write_bytes(gzip.compress(Path("old.duckdb").read_bytes()))


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write(target)
