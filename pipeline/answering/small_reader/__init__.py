"""All that only a small reader needs. It finds evidence, and answers only what one clause plainly states."""
