"""Rank texts for a query. This layer knows strings and ids, never files or pages."""
