"""Train a reader for a longer window: what it learns from, how that is batched, and when to stop."""
