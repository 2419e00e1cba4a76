"""Graphs, tests and scores for other tools: files, pgmpy, causal-learn and DoWhy."""
