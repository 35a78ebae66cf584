"""Notes and warnings that the table reader collects for a file."""

from collections.abc import Sequence


class TableWarning(UserWarning):
    """`read_table` left out rows or columns, or made an assumption that needs checking."""


class Notes:
    """All the messages about one file, and those among them that are also warnings."""

    def __init__(self) -> None:
        self.messages: list[str] = []
        self.warnings: list[str] = []

    def add(self, message: str, *, warn: bool = False) -> None:
        """Record `message`."""
        self.messages.append(message)
        if warn:
            self.warnings.append(message)

    def add_omission(self, description: str, row_numbers: Sequence[int]) -> None:
        """Record that the rows `row_numbers`, if there are any, were left out."""
        if count := len(row_numbers):
            listed = ", ".join(map(str, row_numbers[:8])) + f" and {count - 8:,} more" * (count > 8)
            self.add(f"Left out row{'s' * (count > 1)} {listed}: {description}.", warn=True)
