"""The files in which other tools keep graphs. Each module reads and writes one format."""
