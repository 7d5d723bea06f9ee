"""From labelled values to a model and its report: folds, trials, calibration, the score and the checks."""
