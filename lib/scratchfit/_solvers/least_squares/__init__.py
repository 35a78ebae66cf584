"""Least squares when the normal equations are not accurate enough.

`gram` estimates the condition number and the rounding error. `qr` takes over for ill-conditioned
or dependent columns, and `refinement` recovers the last digits in `double_double` arithmetic.
"""
