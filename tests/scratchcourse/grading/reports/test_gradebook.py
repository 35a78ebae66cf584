"""Gradebooks as Canvas, Moodle and spreadsheets write them. Ann scores 6 out of 10."""

import pytest

from scratchcourse.errors import CourseError

from ..support import read_rows

CANVAS_FILE = "leeann_101_9001_hw.ipynb"
MOODLE_FILE = "Ann Lee_1_assignsubmission_file/hw.ipynb"
MOODLE_EXPORT = "First name,Last name,ID number,Assignment: hw (Real)\nAnn,Lee,7,{}\n"

# Each gradebook has {} where the score goes, and must come back otherwise unchanged.
GRADEBOOKS = {
    "own-cells": (
        CANVAS_FILE,
        'Student,ID,Section,Notes,hw (6),Q  (7)\n    Points Possible,,,,10.00,1\n"Lee, Ann",101,'
        'A,- too short,{}, =1+1\n"Kim, Bo",102,A,"two\nlines",3.00,@x\n',
    ),
    "split-names": (
        CANVAS_FILE,
        "LastName,FirstName,ID,SIS Login ID,Section,hw (6)\n,,,,,Manual Posting\n"
        "    Points Possible,,,,,10.00\nLee,Ann,101,al,A,{}\nLee,Ann,102,al2,A,\n",
    ),
    "repeated-headings": (
        CANVAS_FILE,
        "Student,ID,Section,hw (6),Labs Current Score,Labs Current Score\n"
        '    Points Possible,,,10.00,(read only),(read only)\n"Lee, Ann",101,A,{},1,2\n',
    ),
    "german-worksheet": (
        MOODLE_FILE,
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung\n"
        'Teilnehmer/in1,Ann Lee,a@example.org,Abgegeben,{},"10,00"\n'
        'Teilnehmer/in2,Ann Lee,b@example.org,Abgegeben,,"10,00"\n',
    ),
    "german-blind-worksheet": (
        "Teilnehmerin_2_assignsubmission_file/hw.ipynb",
        "ID;Status;Bewertung;Bestwertung\nTeilnehmer/in1;Abgegeben;;10,00\n"
        "Teilnehmer/in2;Abgegeben;{};10,00\n",
    ),
    "spanish-worksheet": (
        MOODLE_FILE,
        "Identificador;Nombre completo;Estado;Calificación;Máxima;Cambiable;Modificación\n"
        "Participante1;Ann Lee;Enviado;{};10,00;Sí;-\nParticipante2;Bo Kim;Enviado;;10,00;Sí;-\n",
    ),
    "trimmed-french-worksheet": (
        MOODLE_FILE,
        "Identifiant;Nom complet;Statut;Note;Note maximale\nParticipant1;Ann Lee;Remis;{};10,00\n",
    ),
    "group-worksheet": (
        "Team A_1_assignsubmission_file/hw.ipynb",
        "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,Cy Diaz,Team B,,10.00\n"
        "Participant 2,Ann Lee,Team A,{},10.00\nParticipant 3,Bo Kim,Team A,{},10.00\n",
    ),
    "blackboard": (
        "hw_ab101_attempt_2026-03-02-10-00-00_hw.ipynb",
        "Last Name\tFirst Name\tUsername\thw [Total Pts: 10 Score] |55\nLee\tAnn\tab101\t{}\n"
        "Kim\tBo\tbk7\t\n",
    ),
    "reordered-canvas": (
        CANVAS_FILE,
        'hw (6),Section,ID,Student\n10.00,,,    Points Possible\n{},A,101.0,"Lee, Ann"\n',
    ),
    "reordered-worksheet": (
        MOODLE_FILE,
        "Maximum Grade,Grade,Full name,Identifier\n10.00,{},Ann Lee,Participant 1\n10.00,,,Total\n",
    ),
    "resembles-a-worksheet": (
        "user1.ipynb",
        "username,name,lab,quiz,hw,exam\nuser1,Ann,3,10.00,{},5\nuser2,Bo,4,10.00,,6\n",
    ),
    "dated-file": ("ann_2026_10_15.ipynb", "username,hw\nann,{}\n2026,\n"),
}


@pytest.mark.parametrize("name", GRADEBOOKS)
def test_only_the_score_changes(harness, name):
    file_name, gradebook = GRADEBOOKS[name]
    harness.submit({file_name: harness.make_notebook()})
    harness.grade(gradebook=gradebook.replace("{}", ""))
    assert harness.read_report("gradebook.csv") == gradebook.replace("{}", "6")


@pytest.mark.parametrize("cell", ["EX", "N/A", "Exempt"])
def test_an_excused_student_stays_excused(harness, cell, capsys):
    gradebook = f'Student,ID,Section,hw (6)\n"Lee, Ann",101,A,{cell}\n'
    harness.submit({CANVAS_FILE: harness.make_notebook()})
    harness.grade(gradebook=gradebook)
    assert harness.read_report("gradebook.csv") == gradebook
    assert f"keeps {cell}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ("Notes,Quiz (5),Current Score", "Notes,Quiz (5),hw,Current Score"),
        ("Notes,Seat,Current Score", "Notes,Seat,hw,Current Score"),
        ("Notes,Seat,Tutor", "Notes,Seat,Tutor,hw"),
    ],
)
def test_a_new_canvas_column_follows_the_custom_columns(harness, others, expected):
    harness.submit({CANVAS_FILE: harness.make_notebook()})
    rows = '    Points Possible,,,,,\n"Lee, Ann",101,A,,,\n'
    harness.grade(gradebook=f"Student,ID,Section,{others}\n{rows}")
    filled = read_rows(harness.grades / "gradebook.csv", "ID")
    assert ",".join(filled["101"]) == f"Student,ID,Section,{expected}"
    assert [row["hw"] for row in filled.values()] == ["10", "6"]


def test_the_rows_without_a_score_are_named(harness, capsys):
    harness.submit({"teama_101_9001_hw.ipynb": harness.make_notebook()})
    rows = '"Lee, Ann",101,A,\n"Kim, Bo",102,A,\n"Student, Test",999,A,\n'
    harness.grade(gradebook=f"Student,ID,Section,hw (6)\n{rows}")
    assert "No score was entered in the gradebook for: Kim, Bo.\n" in capsys.readouterr().out


def test_a_moodle_export_needs_its_maximum(harness):
    harness.submit({MOODLE_FILE: harness.make_notebook()})
    with pytest.raises(CourseError, match="--out-of 10"):
        harness.grade(gradebook=MOODLE_EXPORT.format("-"))
    harness.grade("--out-of", 100, gradebook=MOODLE_EXPORT.format("-"))
    assert harness.read_report("gradebook.csv") == MOODLE_EXPORT.format(60)


def test_regrading_without_the_gradebook_keeps_it(harness, capsys):
    harness.submit({"ann.ipynb": harness.make_notebook()})
    harness.grade(gradebook="username,hw\nann,\n")
    for _ in range(2):
        harness.grade()
        assert harness.read_report("gradebook.csv") == "username,hw\nann,6\n"
        assert "from an earlier run" in capsys.readouterr().out
