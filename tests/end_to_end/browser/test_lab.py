import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize(
    ("notebook", "label"),
    [
        ("04-gradient-descent", "learning rate"),
        ("06-polynomial-features", "degree"),
        ("09-local-regression", "span"),
    ],
)
def test_a_slider_moves_its_figure_in_jupyterlab(lab, notebook, label):
    page = lab(f"{notebook}.ipynb")
    cells = page.evaluate("jupyterapp.shell.currentWidget.content.model.toJSON().cells")
    outputs = [(i, output) for i, cell in enumerate(cells) for output in cell.get("outputs", [])]
    assert [o for _, o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"] == []
    # JupyterLab only draws the cells that are in view.
    first = next(i for i, o in outputs if "widget-view" in " ".join(o.get("data", {})))
    page.evaluate("i => jupyterapp.shell.currentWidget.content.scrollToItem(i, 'start')", first)
    figure = page.locator(".explorer-live").first
    panels = figure.locator(".explorer-panels")
    before = panels.inner_html()
    slider = figure.locator(".widget-slider", has=page.get_by_text(label, exact=True))
    slider.locator(".noUi-handle").press("ArrowRight")
    expect(panels).not_to_have_js_property("innerHTML", before, timeout=30_000)
