"""Where tasks run. This is the only package that imports Dask."""
