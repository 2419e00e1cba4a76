"""The Zarr stores: ranked tables, the cache of answers and saved models."""
