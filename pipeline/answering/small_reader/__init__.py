"""All that only a small reader needs. It can pick a sentence but not reason, so a checker model judges for it."""
