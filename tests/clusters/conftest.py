import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from copulanet import MIIC, alarm, read_table, simulate
from copulanet.tables.writing import write_csv
from tests.clusters.processes import ROOT, Bench

# They need root, SLURM, Chromium and Docker's compose. `make test-all` asks for them.
collect_ignore = [] if os.environ.get("COPULANET_TEST_ALL") else ["systems"]


@pytest.fixture(scope="session")
def make_case(tmp_path_factory):
    """A run whose last stage is one round of many tasks, and its result on threads."""

    def make(resamples):
        folder = tmp_path_factory.mktemp("case")
        write_csv(simulate(alarm(), 2000), folder / "data.csv")
        graph = MIIC(bootstrap=resamples).fit(read_table(folder / "data.csv"))
        write_csv(graph.edges_, folder / "edges.csv")
        return SimpleNamespace(
            arguments=[folder / "data.csv", "--method", "miic", "--bootstrap", resamples],
            edges=(folder / "edges.csv").read_text(),
            answers=graph.result_.computed,
            resamples=resamples,
        )

    return make


@pytest.fixture(scope="session")
def case(make_case):
    return make_case(16)


@pytest.fixture
def bench(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))
    bench = Bench(case)
    yield bench
    for process in bench.processes:
        process.kill()
        print(process.log)  # Shown if the test failed.
