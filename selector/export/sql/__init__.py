"""A model as one `SELECT`, in named steps."""
