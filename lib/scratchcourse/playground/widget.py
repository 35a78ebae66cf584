"""The playground in a notebook: the page's view, with ipywidgets for its controls."""

from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets

from scratchcourse.explorers.frame import STYLE_SHEET
from scratchcourse.playground.session import Session, get_config
from scratchcourse.playground.settings import MODELS, MODES, OVERLAYS, SLIDERS

STATIC = Path(__file__).with_name("static")


class _View(anywidget.AnyWidget):
    # anywidget takes a single module, so these are joined, without their imports of each other.
    _esm = "".join(
        line
        for name in ("plot.mjs", "points.mjs", "view.mjs", "notebook.js")
        for line in (STATIC / name).read_text(encoding="utf-8").splitlines(keepends=True)
        if not line.startswith("import ")
    )
    _css = "".join(f.read_text(encoding="utf-8") for f in (STYLE_SHEET, STATIC / "playground.css"))
    options = traitlets.Dict().tag(sync=True)


class PlaygroundWidget(widgets.VBox):
    """The view of `session` under its controls: all of them, or only the sliders `controls`."""

    def __init__(self, session: Session, controls: list[str] | None) -> None:
        super().__init__()
        self._session, self._controls = session, controls
        self._view = _View(options=get_config() | {"controls": controls})
        self._view.on_msg(self._handle_message)
        self._build_controls()

    def _handle_message(self, view: _View, message: dict[str, Any], buffers: Any) -> None:
        view.send({"id": message["id"], "snapshot": self._session.respond(message["request"])})

    def _build_controls(self) -> None:
        settings, colors = self._session.settings, self._view.options["colors"]
        modes = [(label, mode) for mode, label in MODES.items()]
        self._mode = widgets.ToggleButtons(
            options=modes, value=settings["mode"], style={"button_width": "auto"}
        )
        self._models = {
            name: _create_checkbox(label, name in settings["models"])
            for name, label in MODELS.items()
        }
        labels = {"residuals": "Residuals"} | {name: text for name, (_, text) in OVERLAYS.items()}
        self._flags = {
            name: _create_checkbox(text, settings[name]) for name, text in labels.items()
        }
        self._sliders = {
            name: widgets.SelectionSlider(
                options=[(f"{value:g}", value) for value in slider.values],
                value=settings[name],
                description=slider.label,
                style={"description_width": "7.5em"},
                layout={"width": "24em", "max_width": "95%"},
            )
            for name, slider in SLIDERS.items()
            if self._controls is None or name in self._controls
        }
        for name, slider in self._sliders.items():
            # The constructor of ipywidgets 7 does not accept this attribute.
            slider.style.handle_color = colors.get(SLIDERS[name].owner)
        rows = [[*self._sliders.values()]]
        if self._controls is None:
            rows = [[self._mode], [*self._models.values(), *self._flags.values()], *rows]
        for row in rows:
            for control in row:
                control.observe(self._handle_change, "value")
        wrapping = {"flex_flow": "row wrap", "max_width": "760px"}
        self.children = [*(widgets.HBox(row, layout=wrapping) for row in rows), self._view]
        self._update_visibility()

    def _handle_change(self, _: Any) -> None:
        self._session.update(
            mode=self._mode.value,
            models=[name for name, checkbox in self._models.items() if checkbox.value],
            **{name: control.value for name, control in (self._flags | self._sliders).items()},
        )
        self._update_visibility()
        self._view.send({"snapshot": self._session.get_snapshot()})

    def _update_visibility(self) -> None:
        training = self._mode.value == "train"
        owners = ["train"] if training else self._session.settings["models"]
        for name, slider in self._sliders.items():
            slider.layout.display = None if SLIDERS[name].owner in owners else "none"
        for name, (owner, _) in OVERLAYS.items():
            self._flags[name].layout.display = None if owner in owners else "none"
        for checkbox in self._models.values():
            checkbox.layout.display = "none" if training else None


def _create_checkbox(label: str, value: bool) -> widgets.Checkbox:
    layout = {"width": "auto", "margin": "2px 12px 2px 2px"}
    return widgets.Checkbox(value, description=label, indent=False, layout=layout)
