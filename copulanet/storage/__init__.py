"""The Zarr stores: ranked tables and the cache of answers."""
