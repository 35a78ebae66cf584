import pytest

from scratchcourse.exercises.ban import LIBRARY_MODULES, find_banned_name


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("b = sf.LinearRegression().fit(x, y).coef_", "scratchfit.LinearRegression"),
        ("m = sf.Ridge()\nm.fit(x, y)\nb = m.coef_[0]", "scratchfit.Ridge"),
        ("from numpy import polyfit as p\nb, a = p(x, y, 1)", "numpy.polyfit"),
        ("la = np.linalg\nb = la.lstsq(x, y)", "numpy.linalg.lstsq"),
        ("def b(x):\n    return h(x)\ndef h(x):\n    return sf.f(x)", "scratchfit.f"),
        ("def b(x):\n    import sklearn.svm as s\n    return s.SVR()", "sklearn.svm.SVR"),
        ("b = []\nfor i in x:\n    b.append(sf.f(i))", "scratchfit.f"),
        ("b = np.zeros(2)\nb[0] = sf.f(x)", "scratchfit.f"),
        ("from numpy import *\nb = polyfit(x, y, 1)", "numpy.polyfit"),
        ("b = getattr(np, 'polyfit')(x, y, 1)", "numpy.polyfit"),
        ("b = __import__('scratchfit').f(x)", "scratchfit.f"),
        ("b = x @ y\nprint(b, sf.f(x))", None),
        ("m = x @ y\nb = m\nm = sf.f(x)", None),
        ("b = sf.f(x)\nb = x @ y", None),
        ("m = sf.f(x)\ndef b(m):\n    return m + b(m)", None),
        ("b = x @ y + given", None),
        ("b = sf.datasets.load('x').mean() + sf.kernels.tricube(x)", None),
        ("b = np.linalg.solve(x, y)  # not sf.f(x)", None),
    ],
)
def test_a_ban_applies_only_to_the_answers_dependencies(code, expected):
    setup = "import numpy as np\nimport scratchfit as sf\ngiven = sf.f(1)"
    ban = [*LIBRARY_MODULES, "numpy.linalg.lstsq"]
    assert find_banned_name([setup, code], ["b"], setup, ban, ["scratchfit.kernels"]) == expected
