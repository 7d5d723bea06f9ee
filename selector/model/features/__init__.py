"""Values to matrices, in two steps.

Encoders do the costly work once for all folds: they scale numbers, number categories and count terms. Blocks make
features of the encoded rows, and each algorithm names the blocks that it wants.
"""
