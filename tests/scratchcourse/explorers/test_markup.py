import subprocess
import sys

PROGRAM = """
import sys
import numpy as np
before = set(sys.modules)
from scratchcourse.explorers import Contours, Line, Panel, Surface, explorer
from scratchcourse.explorers.markup import render_explorer
x = np.arange(3)
marks = Surface(x, x, np.eye(3), label="z"), Contours(x, x, np.eye(3), [0.5]), Line(x, x)
assert "<image" in render_explorer(explorer(n=[1, 2])(lambda n: Panel(*marks)))
print(*sorted({m.partition(".")[0] for m in set(sys.modules) - before} - sys.stdlib_module_names))
"""


def test_rendering_imports_only_numpy_and_the_standard_library():
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True)
    assert set(output.split()) - {"numpy"} == {"scratchcourse", "scratchfit"}
