"""Data past the memory budget: shuffled into shards, on disk or on a Dask cluster, and learned in passes."""
