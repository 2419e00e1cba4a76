"""The Python interface: thin estimators and functions over the pipeline."""
