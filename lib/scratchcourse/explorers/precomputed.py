"""The backend for a page with no kernel: frames are precomputed, and a script displays them."""

import base64
import gzip
import itertools
import json
import math

from scratchcourse.explorers.definition import ExplorerDefinition
from scratchcourse.explorers.markup import render_explorer, render_static

MAX_FRAMES = 2_000
MAX_BYTES = 800_000


def render_interactive(explorer: ExplorerDefinition) -> str:
    """Return HTML for the initial frame and the sliders, with all frames for `explorer.js`."""
    if not explorer.sliders:
        return render_static(explorer)
    return render_explorer(
        explorer,
        "<noscript><p>The sliders need JavaScript.</p></noscript>"
        f'<script type="application/gzip">{_encode_frames(explorer)}</script>',
    )


def _encode_frames(explorer: ExplorerDefinition) -> str:
    """Encode frames as indices into a pool of unique fragments. The last slider varies fastest."""
    name, sliders = explorer.function.__name__, explorer.sliders.values()
    counts = [len(slider.values) for slider in sliders]
    if math.prod(counts) > MAX_FRAMES:
        raise ValueError(
            f"The explorer {name} has {' × '.join(map(str, counts))} = {math.prod(counts):,} "
            f"frames, which exceeds MAX_FRAMES ({MAX_FRAMES:,}). Use fewer slider values."
        )
    pool: dict[str, int] = {}
    frames = [
        [
            [pool.setdefault(fragment, len(pool)) for fragment in r]
            for r in explorer.render_frame(indices).regions
        ]
        for indices in itertools.product(*map(range, counts))
    ]
    text = json.dumps({"pool": list(pool), "frames": frames}, separators=(",", ":"))
    encoded = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
    if len(encoded) > MAX_BYTES:
        raise ValueError(
            f"The {len(frames):,} frames of the explorer {name} take {len(encoded):,} bytes, which "
            f"exceeds MAX_BYTES ({MAX_BYTES:,}). Use fewer slider values, or draw fewer points."
        )
    return encoded
