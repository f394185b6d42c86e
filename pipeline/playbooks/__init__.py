"""Playbooks: the items of a review, the scorers behind them, and teaching."""
