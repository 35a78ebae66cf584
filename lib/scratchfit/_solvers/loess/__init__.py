"""Solvers for local regressions that are too large or too ill-conditioned for `local.fit_loess`."""
