from scratchcourse.cli import main


def test_an_output_directory_that_is_a_file_is_reported(tmp_path, capsys):
    (tmp_path / "taken").touch()
    assert main(["notebooks", str(tmp_path / "taken")]) == 1
    assert "taken" in capsys.readouterr().err
