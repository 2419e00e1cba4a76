"""The mutual information of every pair of columns, a block at a time."""
