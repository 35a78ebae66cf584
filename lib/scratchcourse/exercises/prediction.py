"""Parse a chapter's Predict box, whose options have the syntax of a concept question's."""

import re
from dataclasses import dataclass

from scratchcourse.exercises.model import Option
from scratchcourse.exercises.parser import parse_options
from scratchcourse.exercises.source import Token


@dataclass(frozen=True)
class Prediction:
    """A question with one correct option. Every text is Markdown."""

    question: str
    options: tuple[Option, ...]


def format_response(option: Option) -> str:
    """Return what a reader who chooses `option` is told."""
    verdict = "correct" if option.correct else "not correct"
    return f"**{option.letter} is {verdict}.** {option.explanation}"


def parse_prediction(body: str, file: str, line: int) -> Prediction:
    """Parse `body`, which starts at `line` of `file`, or raise `SourceError`."""
    question, marker, rest = body.partition("\n- [")
    token = Token("prose", (marker + rest).strip(), file, line + question.count("\n") + 1)
    options = parse_options([token]) if marker else ()
    rules = [
        (not 2 <= len(options) <= 4, "needs a question, then two to four '- [ ] option' lines."),
        (sum(o.correct for o in options) != 1, "needs exactly one option marked '- [x]'."),
        (not all(o.explanation for o in options), "needs an indented response under each option."),
        (
            any(re.search(r"\{[\w:]+\}`|\]\(", o.text) for o in options),
            "cannot have a link or a role in an option, which is a button.",
        ),
    ]
    for is_violated, message in rules:
        if is_violated:
            raise token.create_error(f"a Predict box {message}")
    return Prediction(question.strip(), options)
