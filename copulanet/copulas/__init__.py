"""Copulas, concordance and their compiled kernels."""
