"""Scores from check results and the instructor's marks, and the files written to `grades/`."""
