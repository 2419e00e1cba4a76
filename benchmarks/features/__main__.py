"""Every feature through the command line and through Python, beside a peer, with peak memory.

    python -m benchmarks.features [FEATURE ...] [--inputs NAME ...] [--tables FOLDER]

The numeric columns of each NAME.csv or NAME.tsv in FOLDER are an input too. Its graphs are judged
if it has a NAME.truth.csv.
"""

from benchmarks.features.running import main

if __name__ == "__main__":
    main(__doc__)
