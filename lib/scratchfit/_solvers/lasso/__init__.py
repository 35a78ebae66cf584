"""Solvers for the lasso and the elastic net, beyond `scratchfit.coordinate`.

- `problem`: the centred and weighted data, which every solver works on.
- `active_set`: exact solves on the nonzero coefficients, since sweeps converge only linearly.
- `collinear`: a QR solver for nearly collinear columns, whose gradient does not bound the error.
"""
