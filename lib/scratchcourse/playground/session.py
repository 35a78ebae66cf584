"""One playground's state, and its responses to the view. Imports only NumPy and the library."""

import time
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from itertools import chain
from typing import Any
from urllib.parse import parse_qsl, urlencode

import numpy as np

from scratchcourse.explorers import Panel
from scratchcourse.explorers.marks import Mark
from scratchcourse.playground import figure, fits, overlays, settings
from scratchcourse.playground.scene import (
    DEFAULT_PRESET,
    MAX_POINTS,
    PRESETS,
    Array,
    Scene,
    load_preset,
)
from scratchcourse.playground.training import Training

#: The time slice for leave-one-out refits, which bounds the latency of an edit.
SLICE_SECONDS = 0.01
Snapshot = dict[str, Any]


class Session:
    """The points and settings, and the fits that follow from them."""

    def __init__(self, scene: Scene | None = None, **changes: Any) -> None:
        self.scene = scene or load_preset(DEFAULT_PRESET)
        self.settings = settings.DEFAULTS | settings.validate_settings(changes)
        self.training = Training(self.scene, self.settings["train_degree"])
        #: The index of the point that is selected in the view, or -1.
        self.selected = -1
        self._refit()

    @classmethod
    def from_link(cls, link: str) -> "Session":
        """Create the session that `link` describes. It is parsed only as names and numbers."""
        fields = dict(parse_qsl(link.rpartition("#")[2], keep_blank_values=True))
        return cls(Scene.from_fields(fields), **settings.from_fields(fields))

    @property
    def link(self) -> str:
        """The URL fragment of a link to this playground, without the #."""
        return urlencode(settings.to_fields(self.settings) | self.scene.to_fields(), safe=",")

    def update(self, scene: Scene | None = None, **changes: Any) -> None:
        """Replace the scene, some settings, or both."""
        self.settings = self.settings | settings.validate_settings(changes)
        if scene:
            self.scene = scene
            self.training.set_scene(scene)
        if self.settings["train_degree"] != self.training.degree:
            self.training.set_degree(self.settings["train_degree"])
        self._refit()

    def respond(self, request: dict[str, Any]) -> Snapshot:
        """Apply `request` and return a snapshot. An empty request continues leave-one-out."""
        message = ""
        try:
            self._apply_request(request)
        except ValueError as error:
            prefix = "This link could not be opened: " if "link" in request else ""
            message = f"{prefix}{error}"
        if not request:
            self._run_pending_steps()
        return self.get_snapshot() | {"error": message}

    def get_snapshot(self) -> Snapshot:
        """Return the state that the view renders, as JSON-serializable data."""
        reports, progress = {name: fit.report for name, fit in self.fits.items()}, None
        if self.settings["mode"] == "train":
            optimum = reports["polynomial"] | {"label": "Least squares"}
            reports = {"descent": self.training.get_report(), "optimum": optimum}
            progress = self.training.get_progress(self.settings["learning_rate"])
        frame = figure.render_frame(self.build_content())
        return {
            "scene": self.scene.to_json(),
            "settings": self.settings,
            "link": self.link,
            "fits": [
                report | {"key": figure.render_key(name, report["label"])}
                for name, report in reports.items()
            ],
            "panels": [frame.render_panel(i) for i in range(len(frame.axes))],
            "readout": frame.regions[-1],
            "query": self.query if self._is_overlay_visible("window") else None,
            "training": progress,
            "unfinished": any(report.get("loo") == fits.PENDING for report in reports.values()),
        }

    @property
    def query(self) -> float:
        """The x of the window's centre: the setting if it is on the axis, or else the middle."""
        (left, right), query = self.scene.box[:2], self.settings["query"]
        return query if query is not None and left <= query <= right else (left + right) / 2

    def build_content(self) -> list[Panel | str]:
        """Return the panels and the lines of the readout, as an explorer's function does."""
        scene, curves = self.scene, self.get_curves()
        marks: list[Mark] = []
        if self.settings["residuals"]:
            marks += [
                figure.build_residuals(n, scene, c) for n, c in curves.items() if n != "optimum"
            ]
        overlay_marks, readout = self._build_overlays()
        for name, curve in curves.items():
            # An overlay has a legend, which then names every curve.
            label = settings.MODELS[name] if readout else ""
            marks.append(figure.build_line(name, scene.grid, curve, label))
        panels = [figure.build_data_panel(scene, marks + overlay_marks)]
        if self.settings["mode"] == "train":
            panels.append(figure.build_cost_panel(self.training))
        return [*panels, *readout]

    def get_curves(self) -> dict[str, Array]:
        """Return each curve that the points determine, by its name in `figure.LINE_STYLES`."""
        curves = {name: fit.curve for name, fit in self.fits.items()}
        if self.settings["mode"] == "train":
            curves = {"descent": self.training.compute_curve(), "optimum": curves["polynomial"]}
        return {name: curve for name, curve in curves.items() if len(curve)}

    def _is_overlay_visible(self, name: str) -> bool:
        fit = self.fits.get(settings.OVERLAYS[name][0])
        return bool(self.settings[name] and fit and len(fit.curve))

    @np.errstate(all="ignore")  # overflow and NaN are drawn, not reported
    def _build_overlays(self) -> overlays.Overlay:
        parts = []
        if self._is_overlay_visible("window"):
            model = self.fits["loess"].model
            parts.append(overlays.build_window_overlay(self.scene, model, self.query))
        if self._is_overlay_visible("leverage"):
            parts.append(overlays.build_leverage_overlay(self.scene, self.selected))
        return [m for marks, _ in parts for m in marks], [s for _, lines in parts for s in lines]

    def _apply_request(self, request: dict[str, Any]) -> None:
        if "link" in request:
            vars(self).update(vars(Session.from_link(request["link"])))
        self.selected = request.get("selected", self.selected)
        if request.keys() & {"preset", "scene", "settings"}:
            scene = Scene.create(**request["scene"]) if "scene" in request else None
            scene = load_preset(request["preset"]) if "preset" in request else scene
            self.update(scene, **request.get("settings", {}))
        if "restart" in request:
            self.training.restart()
        if "step" in request:
            self.training.run_steps(self.settings["learning_rate"], self.settings["speed"])

    def _refit(self) -> None:
        active = self.settings
        if active["mode"] == "train":  # the only fit is the optimum that descent approaches
            active = {"models": ["polynomial"], "degree": active["train_degree"]}
        self.fits = {
            name: fits.Fit(name, fits.create_model(name, active), self.scene)
            for name in active["models"]
        }
        self._pending_steps = chain.from_iterable(fit.pending_steps for fit in self.fits.values())

    def _run_pending_steps(self) -> None:
        deadline = time.perf_counter() + SLICE_SECONDS
        for _ in self._pending_steps:
            if time.perf_counter() > deadline:
                break


def get_config() -> dict[str, Any]:
    """Return the options from which the controls are built."""
    return {
        "modes": settings.MODES,
        "models": settings.MODELS,
        "overlays": settings.OVERLAYS,
        "colors": {name: figure.LINE_STYLES[name][0] for name in settings.MODELS},
        "sliders": {name: asdict(slider) for name, slider in settings.SLIDERS.items()},
        "presets": {name: title for name, (title, _) in PRESETS.items()},
        "maxPoints": MAX_POINTS,
    }


_get_page_session = cache(Session)


def respond(request: dict[str, Any], write_output: Callable[[str], None]) -> dict[str, Any]:
    """Handle a request from the page, whose worker holds one session."""
    session = _get_page_session()
    if "config" in request:
        return get_config() | {"defaultLink": session.link}
    return session.respond(request)
