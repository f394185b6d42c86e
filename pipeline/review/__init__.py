"""The review table: its cells, the decisions on them, and its exports."""
