"""Decomposable scores of a family: a child and its parents."""
