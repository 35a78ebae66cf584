import pytest

from scratchcourse.slicing import slice_module

MODULE = '''"""A docstring."""

import os
from math import cos, sin
from math import tau as turn

import numpy as np

#: A comment.
SCALE = 2
x = "a global that only a local shadows"
UNUSED = 3


def unused():
    return cos(UNUSED), os.sep


def helper(x: np.ndarray):
    return [SCALE * sin(v) for v in x]


@staticmethod
def target():
    return helper([turn])
'''


def test_a_slice_has_only_what_the_name_needs():
    assert slice_module(MODULE, "target") == (
        "from math import sin\nfrom math import tau as turn\n\nimport numpy as np\n\n"
        "#: A comment.\nSCALE = 2\n\n\n"
        "def helper(x: np.ndarray):\n    return [SCALE * sin(v) for v in x]\n\n\n"
        "@staticmethod\ndef target():\n    return helper([turn])"
    )


@pytest.mark.parametrize(
    "source",
    [
        "a = [2, 1]\na.sort()\ntarget = a",
        "a = [2, 1]\na[0] = 5\ntarget = a",
        "a = 1\na += 1\ntarget = a",
        "import heapq\na = [2, 1]\nheapq.heapify(a)\ntarget = a",
        "from random import Random\nr = Random(0)\nother = r.random()\ntarget = r.random()",
        "a, b = 1, 2\nfor i in range(3):\n    b = b + i\ntarget = b",
        "K = 4\nclass A:\n    k = K\n    def f(self, n=K):\n        return n\ntarget = A().f()",
        "def f(n):\n    return n and g(n - 1)\ndef g(n):\n    return f(n)\ntarget = f(2)",
        f"from math import {', '.join(['cos', 'sin', 'tan'] * 9)}\ntarget = cos(sin(tan(1)))",
    ],
)
def test_a_slice_computes_the_same_value_as_its_module(source):
    expected, actual = {}, {}
    exec(source, expected)
    exec(slice_module(source, "target"), actual)
    assert actual["target"] == expected["target"]
