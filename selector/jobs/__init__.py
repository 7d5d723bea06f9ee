"""Whole jobs, from a data set to a result: fit, update and inspect."""
