"""Compare two drafts clause by clause, and write tracked changes."""
