"""What `GradientDescentRegressor` needs around its descent loop, one job to a module.

- `config`: the validated parameters, with their defaults resolved.
- `objective`: the cost, its gradient and its curvatures, and whitening.
- `problem`: the data in standardised units, and the conversion back to the user's.
- `learning_rate`: the automatic rate, its stability limit and its schedule.
- `monitor`: the history of a fit, and the rules for stopping or restarting it.
- `accelerated`: many steps of plain descent in one matrix operation.
"""
