"""The picture of the dashboard in docs/clusters.md, taken in headless Chromium during a run.

python -m benchmarks.clusters_dashboard docs/figures/dashboard.png
"""

import asyncio
import base64
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tornado.httpclient import HTTPClient
from tornado.websocket import websocket_connect

import copulanet as cn
from copulanet.pipeline.coordinator import Progress
from copulanet.pipeline.learning import learn
from copulanet.pipeline.miic import MiicMethod
from copulanet.tables.screening import screen
from copulanet.workers.clients import local_client

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-port=0",
    "--window-size=1300,850",
]


class Page:
    """A tab, driven through the DevTools protocol."""

    def __init__(self, address: str) -> None:
        self._address = address

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        return reply.get("result", {}).get("value")

    def call(self, method: str, **parameters: object) -> Any:
        async def exchange() -> Any:
            socket = await websocket_connect(self._address)
            await socket.write_message(
                json.dumps({"id": 1, "method": method, "params": parameters})
            )
            reply = await socket.read_message()
            socket.close()
            return json.loads(reply).get("result", {})

        return asyncio.run(exchange())


@contextmanager
def browser(address: str) -> Iterator[Page]:
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *FLAGS, *as_root, f"--user-data-dir={profile}", address]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as chromium:
            try:
                line = next(line for line in chromium.stderr if "DevTools listening" in line)
                listing, tabs = f"http://{line.split('/')[2]}/json", []
                while not tabs:
                    targets = json.loads(HTTPClient().fetch(listing).body)
                    tabs = [each for each in targets if each["type"] == "page"]
                yield Page(tabs[0]["webSocketDebuggerUrl"])
            finally:
                chromium.terminate()


def main(picture: Path) -> None:
    table, resamples = screen(cn.simulate(cn.random_dag(60), 4000, "nonlinear")), 24

    def watch(progress: Progress) -> None:
        if progress.stage == "edges" and progress.pending == resamples // 2:
            picture.write_bytes(base64.b64decode(page.call("Page.captureScreenshot")["data"]))

    with local_client(2) as client:
        cn.MIIC(client=client).fit(cn.simulate(cn.alarm(), 500))  # The workers load their kernels.
        with browser(client.dashboard_link) as page:
            time.sleep(10)
            learn(table, MiicMethod(), bootstrap=resamples, client=client, watch=watch)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
