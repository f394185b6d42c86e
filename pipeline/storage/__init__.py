"""The library's SQLite file and vector index, and keeping them current."""
