"""The figure on the front page."""

import numpy as np

import scratchfit as sf
from scratchcourse.explorers import Line, Panel, Points, Slider, explorer
from scratchcourse.style import ACCENT, FIT

X, y = sf.datasets.load("mcycle", as_frame=False)
GRID = np.linspace(X.min(), X.max(), 160)
SPANS = np.geomspace(0.1, 1, 25)


def _compute_errors(span: float) -> tuple[float, float]:
    """Return the training RMSE and the leave-one-out RMSE of LOESS with this `span`."""
    model = sf.LocalRegression(span=span, degree=2)
    loo_residuals = sf.validation.leave_one_out(model, X, y)
    return sf.metrics.rmse(y, model.fit(X, y).predict(X)), float(np.sqrt(np.mean(loo_residuals**2)))


SEEN, UNSEEN = np.transpose([_compute_errors(span) for span in SPANS])


@explorer(span=Slider(SPANS, value=0.33, format="{:.2f}", play=True))
def first_look(span: float) -> tuple[Panel, Panel, str]:
    """A smooth curve through 133 readings from a crash test, which dip to −130 g and rebound.

    Beside it, the training error falls as the span decreases, while the leave-one-out error
    is lowest at a span near 0.3.
    """
    curve = sf.LocalRegression(span=span, degree=2).fit(X, y).predict(GRID)
    training_rmse, loo_rmse = _compute_errors(span)
    return (
        Panel(
            Points(X[:, 0], y, label="readings", size=2.4),
            Line(GRID, curve, label="fit", width=2.6),
            xlabel="time after impact (ms)",
            ylabel="acceleration (g)",
        ),
        Panel(
            Line(SPANS, SEEN, label="training"),
            Line(SPANS, UNSEEN, label="leave-one-out", color=ACCENT),
            Points(span, training_rmse, color=FIT, size=5, opacity=1),
            Points(span, loo_rmse, color=ACCENT, size=5, opacity=1),
            xlabel="span",
            ylabel="RMSE (g)",
            xlog=True,
        ),
        f"Training RMSE {training_rmse:.1f} g. Leave-one-out RMSE {loo_rmse:.1f} g.",
    )
