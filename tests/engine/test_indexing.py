from contextlib import closing

from adhoc.engine.resources import Resources
from adhoc.model.settings import Settings


def index(folder):
    """The report, and how many calls the parsers got."""
    calls = []
    with closing(Resources(Settings(corpora=(folder,)))) as resources:
        start = resources.parsers.start
        resources.parsers.start = lambda request: calls.append(request) or start(request)
        return *resources.index(lambda _: None), len(calls)


def test_small_files_share_a_call_and_each_keeps_its_own_documents(tmp_path):
    for number in range(50):
        (tmp_path / f"{number}.txt").write_text(f"Works {number} opened.")
    (tmp_path / "1.jsonl").write_text('{"text": "One."}\noops\n{"text": "Two."}')
    (tmp_path / "2.jsonl").touch()
    (tmp_path / "3.html").symlink_to("nowhere")
    report, calls = index(tmp_path)
    assert (report.files, report.documents, report.skipped_count, calls) == (53, 52, 2, 1)

    (tmp_path / "1.jsonl").unlink()
    report, calls = index(tmp_path)
    assert (report.files_read, report.documents, calls) == (0, 50, 0)
    assert [each.url for each in report.skipped] == [(tmp_path / "3.html").as_uri()]
