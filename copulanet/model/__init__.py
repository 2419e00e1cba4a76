"""The fitted network: marginals, a law for each family, and inference."""
