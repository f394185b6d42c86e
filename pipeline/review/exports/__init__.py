"""Reviews, calendars and summaries as files."""
