"""Figures with sliders, defined once: ipywidgets under a kernel, precomputed frames in the book."""

from scratchcourse.explorers.definition import Slider
from scratchcourse.explorers.display import Explorer, explorer
from scratchcourse.explorers.fields import Contours, Surface
from scratchcourse.explorers.marks import (
    Band,
    Bars,
    HLine,
    Line,
    Points,
    Polygon,
    Segments,
    Squares,
    Text,
    VLine,
)
from scratchcourse.explorers.panel import Panel

__all__ = [
    "Band",
    "Bars",
    "Contours",
    "Explorer",
    "HLine",
    "Line",
    "Panel",
    "Points",
    "Polygon",
    "Segments",
    "Slider",
    "Squares",
    "Surface",
    "Text",
    "VLine",
    "explorer",
]
