"""Where a table starts among the top rows of a file or sheet, and what its columns are called."""
