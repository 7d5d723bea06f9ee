"""Files to cells: one reader for every command, and the writers."""
