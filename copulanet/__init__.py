"""Learn which variables of a table drive which, without assuming linear or Gaussian data."""

__version__ = "0.1.0"
