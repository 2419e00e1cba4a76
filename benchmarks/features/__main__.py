"""Every feature through the command line and through Python, beside a peer, with peak memory.

    python -m benchmarks.features [FEATURE ...] [--inputs NAME ...] [--tables FOLDER]

Each NAME.csv or NAME.tsv of numbers in FOLDER that has a NAME.truth.csv is an input too.
"""

from benchmarks.features.running import main

if __name__ == "__main__":
    main(__doc__)
