"""The style of all figures. The colours suit light and dark themes, and colour blindness."""

DATA = "#74808f"
FIT = "#2a7fd4"
TRUTH = "#009e73"
#: The highlighted element: residuals, test error, a moved point.
ACCENT = "#dd6410"
PURPLE = "#c062a8"
GOLD = "#b08d00"
CYCLE = (FIT, ACCENT, TRUTH, PURPLE, GOLD, DATA)


def use_style() -> None:
    """Apply the book's style to matplotlib, seaborn, NumPy and pandas."""
    import matplotlib as mpl
    import numpy as np
    import pandas as pd
    from cycler import cycler
    from IPython import get_ipython
    from matplotlib_inline.backend_inline import set_matplotlib_formats

    if get_ipython():
        set_matplotlib_formats("retina")
    mpl.rcParams.update(
        {
            # Narrow enough that text is legible when the figure is scaled to a phone's width.
            "figure.figsize": (5.4, 3.5),
            "figure.dpi": 100,
            "figure.constrained_layout.use": True,
            "font.size": 11,
            "axes.titlesize": 11,
            "axes.prop_cycle": cycler(color=CYCLE),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.grid": True,
            "axes.axisbelow": True,
            "grid.color": "#e6e8eb",
            "legend.fontsize": 10,
            "legend.edgecolor": "none",
            "lines.linewidth": 2,
            "lines.markersize": 4.5,
        }
    )
    np.set_printoptions(precision=4, linewidth=79, legacy="1.25")
    pd.set_option("display.precision", 4)
