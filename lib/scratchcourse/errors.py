"""The error that the command line reports without a traceback."""


class CourseError(Exception):
    """An error that the user can correct. The message states the cause and the remedy."""
