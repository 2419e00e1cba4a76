"""Where tasks run. This is the only package that imports Dask."""

import sys

from copulanet import __version__

# What every process of a run must have. Tasks may hold bytecode, which crashes another Python.
RELEASE = f"copulanet {__version__} on Python {sys.version_info.major}.{sys.version_info.minor}"
