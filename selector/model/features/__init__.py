"""Values to matrices. Nothing here sees a label, so encoders are fitted once, outside the folds."""
