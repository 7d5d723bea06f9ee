"""One file for each algorithm: how scikit-learn tunes and fits it, and what it can do.

scikit-learn is imported inside the functions that learn, so that a refused file does not wait for it.
"""
