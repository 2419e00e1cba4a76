"""Partially directed graphs on networkx: orientation, equivalence, knowledge and metrics."""
