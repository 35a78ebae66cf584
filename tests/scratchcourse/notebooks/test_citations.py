"""The bibliography parses, and credits every data set that has a published source."""

from pathlib import Path

from pybtex.database import parse_file

from scratchfit import datasets


def test_data_sets_cite_entries_of_the_bibliography():
    entries = parse_file(Path(__file__).parents[3] / "references.bib", encoding="utf-8").entries
    cited = {datasets.describe(name).cite for name in datasets.names()} - {""}
    assert cited <= set(entries)
