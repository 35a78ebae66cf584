"""Double-double arithmetic: about 32 digits, as pairs of a float and its rounding error."""

from typing import TypeAlias

import numpy as np

from scratchfit._checks import Array, Data

Pair: TypeAlias = tuple[Array, Array]


def two_sum(a: Data, b: Data) -> Pair:
    """`a + b` and its rounding error (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def two_product(a: Data, b: Data) -> Pair:
    """`a * b` and its rounding error (Dekker)."""
    (a1, a2), (b1, b2) = _split(a), _split(b)
    product = a * b
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def add(a: tuple[Data, Data], b: tuple[Data, Data]) -> Pair:
    """The sum of two pairs, element by element."""
    total, error = two_sum(a[0], b[0])
    return two_sum(total, error + (a[1] + b[1]))


def multiply(a: tuple[Data, Data], b: tuple[Data, Data]) -> Pair:
    """The product of two pairs, element by element."""
    product, error = two_product(a[0], b[0])
    return product, error + (a[0] * b[1] + a[1] * b[0])


def matmul(A: Pair, B: Pair) -> Pair:
    """The matrix product of pairs of shapes (n, m) and (m, k)."""
    products, errors = two_product(A[0], B[0].T[:, None, :])
    # Adding and removing a large number rounds the products to one grid, where sums are exact.
    large = 4 * np.abs(products).sum(axis=2, keepdims=True)
    high = (products + large) - large
    low = ((products - high) + errors).sum(axis=2).T + A[0] @ B[1] + A[1] @ B[0]
    return two_sum(high.sum(axis=2).T, low)


def _split(a: Array) -> Pair:
    """Split floats into two parts of 26 bits, whose products need no rounding."""
    scaled = a * (2.0**27 + 1)
    high = scaled - (scaled - a)
    return high, a - high
