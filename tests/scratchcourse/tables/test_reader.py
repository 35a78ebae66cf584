"""read_table gives the clean file's result, or names what is ambiguous."""

import csv
import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchcourse.tables import limits, read_table

pytestmark = pytest.mark.filterwarnings("ignore::scratchcourse.tables.TableWarning")

CLEAN = "town,area,price\nOrléans,52.5,1200\nNone,71,1450\nKöln,64.25,990\n"
TABLE = pd.DataFrame(
    {"town": ["Orléans", "None", "Köln"], "area": [52.5, 71, 64.25], "price": [1200, 1450, 990]}
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


def build_workbook(formats=(), **sheets):
    book = openpyxl.Workbook()  # Its first sheet stays empty.
    for name, rows in sheets.items():
        worksheet = book.create_sheet(name)
        for row in rows:
            worksheet.append(row)
        for cell, number_format in formats:
            worksheet[cell].number_format = number_format
    book.save(file := io.BytesIO())
    return file.getvalue()


VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("1450", "1.450"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands spaces": EUROPEAN.replace("1200", "1\u202f200"),
    "currency": CLEAN.replace("1200", '"$1,200.00"').replace("990", "$990"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "declared separator": "sep=;\n" + EUROPEAN,
    "title": "Rents, 2024\nSource: town hall, May\n\n" + EUROPEAN,
    "group names": ",Flat,Flat\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n \n"),
    "empty margins": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "row numbers": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    "totals and remark": CLEAN + "Total,187.75,3640\n\nPrices in euros\n",
    "workbook": build_workbook(
        About=[["Read me"]], Rents=[["Rents"], [], list(TABLE), *TABLE.to_numpy().tolist()]
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_same_table(read, variant):
    pd.testing.assert_frame_equal(read(VARIANTS[variant]), TABLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,y\n", "no rows of data"),
        ("1,2\n3,4\n", "row 1 should name the columns"),
        ("x,x\n1,2\n", "more than one column 'x'"),
        ("x;y\n1;1,234\n2;5,678\n", "row 2 of column 'y'.*1234 or 1.234.*decimal="),
        ("x\ty\n1\t1.234\n2\t5.678\n", "1.234 or 1234"),
        ('x,y\n1,"1,234"\n', "decimal="),
        ("x;y\n1;1,5\n2;2.5\n", "one decimal mark"),
        ("x,y\n1,5%\n2,0.3\n", "one unit"),
        ("x,y\n1,$5\n2,€3\n", "one unit"),
        ("x,y\nkg,cm\n1,2\n3,4\n", "row 2 of column 'x' has 'kg'.*units"),
        ("x,y\n1,2\n2,10²\n3,4\n", "row 3 of column 'y'"),
        ("x,y\n1,2\n2,3,5\n3,4\n", "row 3 has '5' in column 3"),
        ("x,y\n1,2,5\n2,3,5\n", "row 2 has '5' in column 3"),
        ("id,name\nab,Ng,Zoe\ncd,Li,Bo\n", "row 2 has 'Zoe' in column 3"),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "row 3 has 2 of the 3 cells"),
        ('x,y\n1,"a\n2,b\n', "row 2.*quotation marks"),
        ("day,y\n01/02/2024,1\n03/02/2024,2\n", "dayfirst"),
        (b"PK\x03\x04 cut short", "not a readable workbook"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        (build_workbook(A=[["x"], [1]], B=[["y"], [2]]), r"\['A', 'B'\].*sheet="),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "binary",
)
def test_errors_name_their_cause(read, content, message):
    with pytest.raises(ValueError, match=f"table.csv: .*{message}"):
        read(content)


def test_options_resolve_ambiguity(read):
    assert read("x;y\n1;1,234\n", decimal=",")["y"][0] == 1.234
    assert read("x;y\n1;1,234\n", decimal=".")["y"][0] == 1234
    assert read("day,y\n01/02/2024,1\n", dayfirst=True)["day"][0].month == 2
    assert read("day,y\n01/02/2024,1\n", dayfirst=False)["day"][0].month == 1
    assert list(read("town,2023,2024\nA,1,2\n", header_row=1)) == ["town", "2023", "2024"]
    assert list(read(build_workbook(A=[["x"], [1]], B=[["y"], [2]]), sheet="B")) == ["y"]
    assert read("имя,x\nЯна,1\n".encode("cp1251"), encoding="cp1251")["имя"][0] == "Яна"
    assert list(read("a,b,c\n1,2,3\n1,oops,3\n1,2,3\n", columns=["c", "a"])) == ["c", "a"]
    assert read("TV,Radio\n1,2\n", columns=["radio"]).to_dict("list") == {"radio": [2]}
    with pytest.raises(ValueError, match=r"no column 'prize'.*'price'"):
        read(CLEAN, columns=["prize"])
    with pytest.raises(ValueError, match="'price' is asked for twice"):
        read(CLEAN, columns=["price", "Price"])


def test_rows_with_missing_values_are_kept(read):
    table = read("x,y\n1,NA\n2,\n3,#DIV/0!\n4,−2.5\nn/a,1e3\n6,\n")
    np.testing.assert_array_equal(table["x"], [1, 2, 3, 4, np.nan, 6])
    np.testing.assert_array_equal(table["y"], [np.nan, np.nan, np.nan, -2.5, 1000, np.nan])
    assert len(read("name,y\na,1\n\nb,n/a\nc,3\n")) == 3


def test_error_suggests_columns_argument_only_if_absent(read):
    text = "x,y\n1,2\n2,oops\n3,4\n"
    with pytest.raises(ValueError, match=r"'oops'.*with columns=\[\.\.\.\]\.$"):
        read(text)
    with pytest.raises(ValueError, match=r"'oops'.*or choose another column\.$"):
        read(text, columns=["y"])


def test_true_and_false_become_one_and_zero(read):
    table = read("ok,y\nTRUE,1\nfalse,2\nNA,3\n,4\nTrue,5\n")
    np.testing.assert_array_equal(table["ok"], [1, 0, np.nan, np.nan, 1])
    assert table.attrs["notes"] == ["Read True in column 'ok' as 1, and False as 0."]
    assert read(build_workbook(A=[["ok", "y"], [True, 1], [False, 2]]))["ok"].tolist() == [1, 0]


def test_true_among_other_words_is_a_word(read):
    assert read("ok,y\nTrue,1\nmaybe,2\n")["ok"].tolist() == ["True", "maybe"]
    assert read("ok,y\nTrue,1\nFalse,2\n", as_text=True)["ok"].tolist() == ["True", "False"]


def test_notes_say_what_was_left_out(read):
    assert read(CLEAN).attrs["notes"] == []
    assert "row 5: totals" in read(VARIANTS["totals and remark"]).attrs["notes"][-1]
    assert "two spellings" in read("kind,y\nred,1\nRed,2\n").attrs["notes"][0]
    assert len(read("k,x,y\n" + "a,1,2\n" * 5 + "Summe,5,10\n")) == 5
    assert len(read("k,x\na,1\nb,2\nc,5\nAverage,2.67\n")) == 3
    assert len(read("k,x\nPoor,1\nGood,9\nAverage,4\n")) == 3


def test_unnamed_years_are_not_row_numbers(read):
    assert read(",x,y\n1990,1,2\n1991,3,4\n")["(unnamed)"].tolist() == [1990, 1991]


@pytest.mark.parametrize("details", ["Exported:,3 May\nRows:,2\n", "Report,Sales\nRows,2\n\n"])
def test_details_above_two_columns(read, details):
    assert read(details + "x,y\n1,2\n3,4\n").to_dict("list") == {"x": [1, 3], "y": [2, 4]}


@pytest.mark.parametrize("day", ["2024-01-31", "31/01/2024", "1/31/2024", "31 Jan 2024"])
def test_dates(read, day):
    assert read(f"day,y\n{day},1\n,2\n")["day"].tolist() == [pd.Timestamp(2024, 1, 31), pd.NaT]


def test_workbook_numbers_and_dates_are_unambiguous(read):
    table = read(build_workbook(A=[["day", "y"], [datetime.date(2024, 2, 1), 1.234]]))
    assert table.iloc[0].tolist() == [pd.Timestamp(2024, 2, 1), 1.234]


def test_as_text_keeps_cells_as_typed(read):
    rows = [["007", "Null", "NA"], ["1e5", "Ng, Zoë", ""], ["Total", "Sum", ""]]
    text = 'id,surname,group\n007,Null,NA\n1e5,"Ng, Zoë",\nTotal,Sum\n'
    assert read(text, as_text=True).to_numpy().tolist() == rows
    book = build_workbook([("A2", "000")], A=[["id", "name"], [7, "Null"], [20240001, "True"]])
    assert read(book, as_text=True)["id"].tolist() == ["007", "20240001"]


def test_limits(read, monkeypatch):
    with pytest.raises(ValueError, match="limit is 20 MB"):
        read(b"1" * (limits.MAX_BYTES + 1))
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    for variant in ("clean", "workbook"):
        with pytest.raises(ValueError, match="10 cells"):
            read(VARIANTS[variant])


@given(
    st.lists(st.tuples(*[st.floats(-1e12, 1e12)] * 3), min_size=1, max_size=5),
    st.sampled_from([",.", ";,", ";.", "\t.", "\t,", ",,"]),
)
def test_numbers_survive_any_convention(read, rows, convention):
    separator, decimal = convention
    writer = csv.writer(text := io.StringIO(), delimiter=separator)
    writer.writerows(["abc", *([repr(x).replace(".", decimal) for x in row] for row in rows)])
    np.testing.assert_array_equal(read(text.getvalue(), decimal=decimal, na_values=[]), rows)
