"""Parse the files of a download, and attribute each to a student. No submitted code runs here."""
