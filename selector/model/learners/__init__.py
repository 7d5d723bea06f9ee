"""Fitted models as plain arrays: features in, class scores out. `selector.algorithms` fits them."""
