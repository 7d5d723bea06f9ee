"""Cells to values: column kinds are decided once, at fit, and only applied later."""
