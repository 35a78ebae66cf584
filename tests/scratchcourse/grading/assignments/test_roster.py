"""Rosters as learning systems and spreadsheets save them."""

import pytest

from scratchcourse.errors import CourseError
from scratchcourse.grading.assignments.roster import read_roster


@pytest.mark.parametrize(
    "data",
    [
        "id,name\n007,Zoë Null\n".encode("utf-8-sig"),
        "Name;Student ID\r\nZoë Null;007\r\n;\r\n".encode("cp1252"),
        "First name\tLast name\tID number\nZoë\tNull\t007\n".encode("utf-16"),
        "Regression, spring\n\nID,Full Name\n 007 ,Zoë Null\n007,Zoë Null\n".encode(),
        "Student,ID,SIS User ID,Section\n  Points Possible,,,\nZoë Null,007,,A\n".encode(),
    ],
)
def test_encodings_and_separators_are_read(tmp_path, data):
    (tmp_path / "class.csv").write_bytes(data)
    assert [(p.id, p.name) for p in read_roster(tmp_path / "class.csv")] == [("007", "Zoë Null")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ada\nemmy\n", "no column called"),
        ("id,name\n1,Ada\n1,Emmy\n", "two students"),
        ("id,name\n1,Ada\n,Emmy\n", "has no id"),
        ("name\nAda\nAda\n", "two students"),
        ("id,name\n1.23E+11,Ada\n", "has rounded"),
    ],
)
def test_an_ambiguous_roster_is_refused(tmp_path, text, message):
    (tmp_path / "class.csv").write_text(text, encoding="utf-8")
    with pytest.raises(CourseError, match=message):
        read_roster(tmp_path / "class.csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Last Name,First Name\nLee,Ann\nLee,Bo\n", {"Ann Lee": "Ann Lee", "Bo Lee": "Bo Lee"}),
        ("id,name,1,2,3\n7,Ann Lee,,,\n8,Bo Kim,1,2,3\n", {"7": "Ann Lee", "8": "Bo Kim"}),
        (
            "LastName,FirstName,ID,SIS User ID,Section\n    Points Possible,,,,\n"
            "Lee,Ann,101,s1,A\nStudent,Test,999,,A\n",
            {"101": "Ann Lee"},
        ),
        ("name,login_id,group_name\nAnn,al,One\nBo,bk,Two\n", {"Ann": "Ann", "Bo": "Bo"}),
    ],
)
def test_id_and_name_columns_are_detected(tmp_path, text, expected):
    (tmp_path / "class.csv").write_text(text, encoding="utf-8")
    assert {person.id: person.name for person in read_roster(tmp_path / "class.csv")} == expected


def test_duplicate_names_without_ids_are_rejected(tmp_path):
    (tmp_path / "class.csv").write_text("Last Name,First Name\nLee,Ann\nLee,Ann\n")
    with pytest.raises(CourseError, match="two students"):
        read_roster(tmp_path / "class.csv")
