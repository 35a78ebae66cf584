"""Limits on the archives in a download."""

from scratchcourse.grading.submissions import downloads

from ..support import make_zip


def test_an_archive_over_max_unpacked_bytes_is_flagged(harness, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_UNPACKED_BYTES", 1000)
    handout = harness.make_notebook(solved=())
    harness.submit({"ann/hw.ipynb": handout, "ann/work.zip": make_zip({"a": bytes(2000)})})
    assert "unpacks to over" in harness.grade()["ann"]["notes"]
