import io
import sys

import matplotlib as mpl
import numpy as np
import pytest
from PIL import Image

from scratchcourse.explorers.colors import encode_png, sample_colormap


@pytest.mark.parametrize("name", ["viridis", "viridis_r", "RdBu", "RdBu_r", "magma"])
def test_colormaps_match_matplotlib(name):
    expected = mpl.colormaps[name](np.linspace(0, 1, 48), bytes=True)[:, :3]
    assert np.abs(sample_colormap(name, 48).astype(int) - expected).max() <= 4


def test_pillow_decodes_the_png():
    palette = sample_colormap("viridis_r", 5)
    indices = np.random.default_rng(0).integers(0, 6, (7, 11))
    image = Image.open(io.BytesIO(encode_png(indices, palette))).convert("RGBA")
    colors = np.vstack([np.c_[palette, np.full(5, 255)], np.zeros(4)])
    assert (np.asarray(image) == colors[indices]).all()


def test_without_matplotlib_an_unknown_colormap_lists_the_available_ones(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ValueError, match=r"cmap='jet'.*viridis"):
        sample_colormap("jet", 3)
