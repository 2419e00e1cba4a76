"""The picture of the dashboard in docs/clusters.md, taken in headless Chromium during a run.

python -m benchmarks.clusters_dashboard docs/figures/dashboard.png
"""

import sys
import time
from pathlib import Path

import copulanet as cn
from benchmarks.chromium import browser
from copulanet.pipeline.coordinator import Progress
from copulanet.pipeline.learning import learn
from copulanet.pipeline.miic import MiicMethod
from copulanet.pipeline.venue import Venue
from copulanet.tables.screening import screen
from copulanet.workers.clients import local_client


def main(picture: Path) -> None:
    table, resamples = screen(cn.simulate(cn.random_dag(60), 4000, "nonlinear")), 24

    def watch(progress: Progress) -> None:
        if progress.stage == "edges" and progress.pending == resamples // 2:
            page.screenshot(picture)

    with local_client(2) as client:
        cn.MIIC(client=client).fit(cn.simulate(cn.alarm(), 500))  # The workers load their kernels.
        with browser(client.dashboard_link) as page:
            time.sleep(10)
            learn(table, MiicMethod(), Venue(client=client, watch=watch), bootstrap=resamples)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
