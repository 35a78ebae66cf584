"""The static site in which students answer an assignment. It holds only what a handout does."""
