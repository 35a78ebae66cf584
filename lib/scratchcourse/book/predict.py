"""Render each Predict box as a question, which `predict.js` makes interactive."""

from collections.abc import Sequence

from docutils import nodes
from docutils.parsers.rst.directives.admonitions import Admonition
from docutils.statemachine import StringList
from sphinx.application import Sphinx

from scratchcourse.exercises.prediction import Prediction, format_response, parse_prediction


class PredictAdmonition(Admonition):
    """The `admonition` directive. With the class `predict`, its list becomes buttons."""

    content: StringList

    def run(self) -> list[nodes.Node]:
        if "predict" not in self.options.get("class", []) or "- [" not in self.block_text:
            return list(super().run())
        file = self.state.document["source"]
        prediction = parse_prediction("\n".join(self.content), file, self.lineno)
        self.content = StringList(prediction.question.split("\n"))
        [box] = super().run()
        assert isinstance(box, nodes.Element)
        box += self._build_options(prediction)
        box += self._build_answer_key(prediction)
        return [box]

    def _build_options(self, prediction: Prediction) -> nodes.Element:
        options = nodes.container(classes=["predict-options"])
        for option in prediction.options:
            text, _ = self.state.inline_text(f"**{option.letter}.** {option.text}", self.lineno)
            options += _build_button(text, "predict-option")
            verdict = "is-correct" if option.correct else "is-incorrect"
            response = format_response(option)
            options += self._parse_block(response, "predict-response", verdict)
        return options

    def _build_answer_key(self, prediction: Prediction) -> nodes.Element:
        """Return every response, for paper and for a browser without JavaScript."""
        options = sorted(prediction.options, key=lambda option: not option.correct)
        return self._parse_block("\n\n".join(map(format_response, options)), "predict-key")

    def _parse_block(self, text: str, *classes: str) -> nodes.Element:
        block = nodes.container(classes=list(classes))
        self.state.nested_parse(StringList(text.split("\n")), self.content_offset, block)
        return block


def _build_button(children: Sequence[nodes.Node], class_name: str) -> list[nodes.Node]:
    start_tag = f'<button type="button" class="{class_name}" aria-expanded="false">'
    return [
        nodes.raw("", start_tag, format="html"),
        nodes.inline("", "", *children),
        nodes.raw("", "</button>", format="html"),
    ]


def close_explanations(app: Sphinx, doctree: nodes.document) -> None:
    """Close the Notice box that follows each Predict box, and move the answer key into it."""
    key = None
    for box in list(doctree.findall(nodes.admonition)):
        if "predict-key" in box[-1]["classes"]:
            key = box[-1]
        elif "notice" in box["classes"] and key is not None:
            key.parent.remove(key)
            label = nodes.Text("Skip the question and show the explanation")
            box[1:1] = [*_build_button([label], "predict-skip"), key]
            box["classes"].append("is-closed")
            key = None
