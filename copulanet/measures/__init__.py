"""Entropies, information, independence tests and family scores."""
