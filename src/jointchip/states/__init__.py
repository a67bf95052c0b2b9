"""Which units are marked in which cell lines."""
