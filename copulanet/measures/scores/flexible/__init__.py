"""The flexible score: a penalised conditional copula entropy, in small compiled parts.

`features` and `responses` prepare a column as a parent and as a child. `fit` improves a family's
`location`, `transform`, `spread` and `noise` in turn, choosing `terms` from a `catalogue` by
`stepwise` regression. `prospects` says what to try next, `additive` is a quick sketch of the score,
and `score` presents both to a search.
"""
