import base64
import gzip
import json
import re

import numpy as np
import pytest

from scratchcourse.explorers import (
    Bars,
    Panel,
    Slider,
    Surface,
    Text,
    explorer,
    precomputed,
)


def test_text_is_html_escaped():
    text = "<img src=x>"

    @explorer(choice=Slider([text, "b"], label=text))
    def figure(choice):
        """<img src=x>"""
        marks = Bars([1], [1], label=text), Text(1, 1, text), Surface([0, 1], [0, 1], np.eye(2))
        return Panel(*marks, title=text, xlabel=text, ylabel=text, xticks={1: text}), choice

    assert "<img" not in precomputed.render_interactive(figure)


def test_encoded_frames_equal_rendered_frames(powers):
    encoded = re.search(r'gzip">(.*)</script>', precomputed.render_interactive(powers))[1]
    data = json.loads(gzip.decompress(base64.b64decode(encoded)))
    assert len(data["frames"]) == 6 and len(set(data["pool"])) == len(data["pool"])
    last = [[data["pool"][i] for i in region] for region in data["frames"][2 * 2 + 0]]
    assert last == powers.render_frame([2, 0]).regions and last[-1] == ["+x^3"]


def test_too_many_frames_raise_before_rendering():
    @explorer(a=range(100), b=range(300))
    def huge(a, b):
        assert (a, b) == (0, 0)
        return Panel()

    with pytest.raises(ValueError, match="100 × 300 = 30,000 frames"):
        precomputed.render_interactive(huge)
