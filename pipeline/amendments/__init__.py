"""Which documents change which, and what is in force."""
