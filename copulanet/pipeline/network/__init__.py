"""Undirected and gene networks as tasks."""
