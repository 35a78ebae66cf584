import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import scratchfit as sf
from scratchcourse.rbf_plots import plot_bases, plot_centers, plot_predicted

x = np.linspace(0, 6, 30)
X = np.column_stack([x, 100 * np.cos(x)])


@pytest.fixture
def ax():
    return Figure().subplots()


def test_the_plotted_bases_and_bias_sum_to_the_plotted_fit(ax):
    model = sf.RBFNetwork(4, width=0.5).fit(x, X)
    *bases, bias, total = (line.get_ydata() for line in plot_bases(model, x[::-1], ax, 1).lines)
    assert len(bases) == 4
    assert_allclose(total, model.predict(x)[:, 1])
    assert_allclose(sum(bases) + bias[0], total)


def test_centres_and_widths_are_in_the_units_of_the_data(ax):
    model = sf.RBFNetwork(4, width=0.5).fit(X, x)
    plot_centers(model, X, ax)
    assert_allclose(ax.lines[-1].get_xydata(), model.centers_)
    assert_allclose([ax.patches[0].width, ax.patches[0].height], X.std(axis=0))


@pytest.mark.parametrize("feature", [x, np.exp(1j * x)])
def test_centres_of_one_feature(ax, feature):
    model = sf.RBFNetwork(4, width=0.5).fit(feature, x)
    assert_allclose(plot_centers(model, ax=ax).lines[-1].get_xdata(), model.centers_[:, 0].real)


def test_predicted_against_true(ax):
    points, diagonal = plot_predicted([1, 10], [2, 8], ax, log=True).lines
    assert_allclose(points.get_xydata(), [[1, 2], [10, 8]])
    assert_allclose(diagonal.get_xydata(), [[1, 1], [10, 10]])
    assert ax.get_yscale() == "log"


def test_invalid_arguments_raise(ax):
    model = sf.RBFNetwork(4, width=0.5).fit(X, x)
    with pytest.raises(ValueError, match="one feature"):
        plot_bases(model, X, ax)
    with pytest.raises(ValueError, match="columns"):
        plot_centers(model, X, ax, (0, 2))
    with pytest.raises(ValueError, match="log"):
        plot_predicted([0, 1], [1, 1], ax, log=True)
