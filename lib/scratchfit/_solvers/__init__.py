"""Solvers for large or ill-conditioned problems, one module or subpackage for each method.

A student can skip this package: the estimators' modules and the functions that the book prints
define every result.
"""
