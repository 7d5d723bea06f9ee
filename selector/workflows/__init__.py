"""Whole jobs, from a data set to a result. Each command calls one."""
