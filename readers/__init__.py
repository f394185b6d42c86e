"""Run models over texts. This layer knows strings and offsets, never files or pages."""
