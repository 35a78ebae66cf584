import ipywidgets

from scratchcourse.explorers import (
    Panel,
    explorer,
    live,
)


def test_changing_a_slider_updates_the_figure(powers):
    _, figure, row, sign = live.create_widget(powers).children
    assert isinstance(row.children[1], ipywidgets.Play) and "+x^2" in figure.value
    row.children[0].index, sign.index = 2, 1
    assert "-x^3" in figure.value


def test_an_exception_is_displayed_in_the_figure():
    figure = explorer(n=[1, 0])(lambda n: (Panel(), f"{1 / n}"))
    _, figure_widget, slider = live.create_widget(figure).children
    slider.index = 1
    assert "ZeroDivisionError" in figure_widget.value
