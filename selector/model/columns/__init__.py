"""Cells to values, by the rules that the fit settled."""
