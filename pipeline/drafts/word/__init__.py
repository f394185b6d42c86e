"""Tracked changes in Word files: reading a file without them, and making new ones."""
