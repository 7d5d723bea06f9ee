"""One file for each algorithm: how it is tuned, fitted and explained.

scikit-learn and LightGBM are imported inside the functions that learn, so that predicting with a model
that is only arrays does not wait for them.
"""
