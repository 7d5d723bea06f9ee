"""Using a saved model on new files: predict and evaluate. Both read in batches, so size is no limit."""
