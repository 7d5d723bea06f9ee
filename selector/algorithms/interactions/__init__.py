"""Find the few combinations of columns that a linear model is missing.

`binning` cuts the columns up, `rules` and `grids` search an additive model's `residuals` in `rounds`, and `trial`
puts what they find to the held-out rows.
"""
