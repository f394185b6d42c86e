"""The doors to Pincite."""
