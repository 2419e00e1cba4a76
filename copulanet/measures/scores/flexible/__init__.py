"""The flexible score: a penalised conditional copula entropy, in small compiled parts."""
