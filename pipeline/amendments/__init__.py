"""Which papers belong together, and their order."""
