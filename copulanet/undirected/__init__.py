"""Undirected and gene networks, as plain functions on arrays.

They say which columns predict each other directly, not which causes which. A *source* is a variable
that a link may start from. The sources come first in the table, so a count says which they are.
"""
