import pandas as pd
from matplotlib.image import imread

from benchmarks.thesis.__main__ import main

GRID = "--rows 1000 --nodes 3 --random-rows 300 --copulas gaussian --samples 1"


def run(folder, without):
    main([str(folder), *GRID.split(), "--without", "CPC", "CBIC", "OrderSearch", *without])
    return pd.read_csv(folder / "runs.csv", index_col=["learner", "network"])


def test_a_second_run_adds_what_is_missing_and_reports_no_cached_time(tmp_path):
    first = run(tmp_path, without=["BGe", "B-CMIIC"])
    assert (first["seconds"] > 0).all()
    assert (first["f_score"] > 0.8).all()

    next(tmp_path.glob("runs/G-CMIIC/random*.json")).unlink()  # As if it had been interrupted.
    second = run(tmp_path, without=["BGe"])
    assert set(second.index.get_level_values("learner")) == {"G-CMIIC", "B-CMIIC"}
    assert second.loc["G-CMIIC", "alarm"].equals(first.loc["G-CMIIC", "alarm"])
    assert second["shd"]["G-CMIIC", "random"] == first["shd"]["G-CMIIC", "random"]
    assert list(second.index[second["seconds"].isna()]) == [("G-CMIIC", "random")]
    for name in "thesis-rows.png", "thesis-nodes.png":
        assert imread(tmp_path / name).std() > 0
