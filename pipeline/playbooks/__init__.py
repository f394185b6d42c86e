"""Playbooks: the items of a review, their rules and files, and the scorers that find their clauses."""
