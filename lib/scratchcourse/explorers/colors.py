"""Colour maps, and PNG images of their colours, without matplotlib or Pillow."""

import struct
import zlib

import numpy as np

from scratchfit._checks import Array

#: Evenly spaced RGB samples of viridis (by Nathaniel Smith, Stéfan van der Walt and Eric Firing)
#: and of RdBu (from ColorBrewer, by Cynthia Brewer).
COLORMAPS = {
    "viridis": "440154 471365 482374 46327e 424086 3d4e8a 365c8d 31688e 2c738e 277f8e 238a8d "
    "1f968b 1fa187 26ad81 35b779 4ac16d 65cb5e 81d34d a0da39 c0df25 dfe318 fde725",
    "RdBu": "67001f b2182b d6604d f4a582 fddbc7 f7f7f7 d1e5f0 92c5de 4393c3 2166ac 053061",
}


def sample_colormap(name: str, count: int) -> Array:
    """Return `count` evenly spaced colours, as bytes of shape (count, 3). "_r" reverses a map.

    A `name` that is not in `COLORMAPS` needs matplotlib.
    """
    positions = np.linspace(0, 1, count)
    if (samples := COLORMAPS.get(name.removesuffix("_r"))) is None:
        try:
            from matplotlib import colormaps
        except ModuleNotFoundError:
            raise ValueError(
                f"cmap={name!r} is not available without matplotlib. Use one of {list(COLORMAPS)}."
            ) from None
        return colormaps[name](positions, bytes=True)[:, :3]
    channels = np.frombuffer(bytes.fromhex(samples), np.uint8).reshape(-1, 3).T
    colors = [np.interp(positions, np.linspace(0, 1, len(c)), c) for c in channels]
    return np.rint(colors).T.astype(np.uint8)[:: -1 if name.endswith("_r") else 1]


def encode_png(indices: Array, palette: Array) -> bytes:
    """Encode 2-D `indices` into `palette` as a PNG. The index len(palette) is transparent."""
    height, width = indices.shape
    scanlines = np.zeros((height, 1 + width), np.uint8)  # each starts with its filter type, 0
    scanlines[:, 1:] = indices
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0),  # 8-bit indexed colour
        b"PLTE" + palette.tobytes() + bytes(3),
        b"tRNS" + b"\xff" * len(palette) + bytes(1),
        b"IDAT" + zlib.compress(scanlines.tobytes()),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
