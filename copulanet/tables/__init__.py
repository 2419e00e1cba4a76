"""Reading files, column kinds and ranks."""
