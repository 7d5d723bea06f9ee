"""All that a saved model needs to answer: columns, features, learner, calibration and decision, and its file."""
