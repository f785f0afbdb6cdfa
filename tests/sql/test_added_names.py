"""What the user calls by a name that a later release took stays the user's."""

import pyarrow as pa
import pytest

import adhoc
from adhoc.model.errors import AdhocError
from tests.session.helper import deal, tell


@pytest.fixture(scope="module")
def session():
    with adhoc.connect(":memory:", within=0) as session:
        deal(session, "Arvel AG", "Borun", 1)
        yield session


@pytest.mark.parametrize("name", ["names", "partnership"])
@pytest.mark.parametrize(
    ("kind", "making"),
    [
        ("TABLE", "CREATE TABLE {0} (company text); INSERT INTO {0} VALUES ('Arvel AG')"),
        ("TABLE", "DROP TABLE IF EXISTS {0}; CREATE TABLE {0} AS SELECT 'Arvel AG' AS company"),
        ("TABLE", "CREATE TABLE t AS SELECT 'Arvel AG' AS company; ALTER TABLE t RENAME TO {0}"),
        (
            "TABLE",
            "CREATE TABLE IF NOT EXISTS {0} AS SELECT acquirer || '' AS company FROM acquisition",
        ),
        ("VIEW", "CREATE VIEW {0} AS SELECT 'Arvel AG' AS company"),
    ],
)
def test_a_table_or_view_takes_the_name(session, name, kind, making):
    ours = session.sql(f"FROM {name}").columns
    session.sql(making.format(name))
    try:
        result = session.sql(f"FROM {name} WITHIN 1m")
        assert (result.fetchall(), result.run) == ([("Arvel AG",)], None)
        assert session.sql(f"FROM {name} WHERE company = 'arvel'").fetchall() == []
    finally:
        session.sql(f"DROP {kind} {name}")
    assert session.sql(f"FROM {name}").columns == ours


def test_a_data_frame_takes_only_such_a_name(session):
    names = layoff = acquisition = pa.table({"name": ["ARVEL"]})  # noqa: F841
    joined = "SELECT acquired FROM names, layoff, acquisition WHERE acquirer = names.name"
    assert session.sql(joined).fetchall() == [("Borun",)]
    assert session.sql("FROM layoff").fetchall() == [("ARVEL",)]


def test_such_a_name_in_a_string_is_only_text(session):
    session.sql("CREATE MACRO is_cut(kind) AS kind = 'layoff'")
    assert session.sql("SELECT is_cut('layoff')").fetchall() == [(True,)]


def test_a_table_cannot_take_the_place_of_what_it_reads(session):
    with pytest.raises(AdhocError, match="choose another name"):
        session.sql("CREATE TABLE layoff AS FROM layoff")


@pytest.mark.parametrize("name", ["names", "layoff"])
def test_a_relation_takes_the_name(name):
    with adhoc.connect(":memory:", within=0) as session:
        session.sql(f"CREATE RELATION {name} (firm company KEY ASK 'Which firm?')")
        tell(session, name, "Arvel AG did.", "https://a.example", firm="Arvel AG")
        assert session.sql(f"SELECT firm FROM {name} WHERE firm = 'arvel'").fetchall() == [
            ("Arvel AG",)
        ]
        with pytest.raises(AdhocError, match="DROP RELATION"):
            session.sql(f"CREATE OR REPLACE VIEW {name} AS SELECT 1")
