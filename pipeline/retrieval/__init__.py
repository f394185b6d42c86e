"""From a question to ranked passages: which documents, which passages, and what those lead to."""
