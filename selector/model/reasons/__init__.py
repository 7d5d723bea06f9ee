"""Why a model answers as it does, in the user's own column names and whole words."""
