"""Driving headless Chromium, for tests and for the pictures in the docs."""

import asyncio
import base64
import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tornado.httpclient import HTTPClient
from tornado.websocket import websocket_connect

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


PATIENCE = 60  # Seconds, for any one message.


class Page:
    """A tab, driven through the DevTools protocol. `events` are those that it has sent so far."""

    def __init__(self, address: str) -> None:
        async def connect() -> Any:
            return await websocket_connect(address)

        # One connection throughout, since an emulated screen lasts no longer than that.
        self._loop, self._numbers = asyncio.new_event_loop(), count()
        self._socket = self._loop.run_until_complete(connect())
        self.events: list[dict[str, Any]] = []

    def open(self, path: Path, width: int = 1300, height: int = 850, scheme: str = "light") -> None:
        """Load a file on a screen of this size, which takes touches if it is narrow."""
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.call("Emulation.setDeviceMetricsOverride", **screen)
        self.call("Emulation.setTouchEmulationEnabled", enabled=screen["mobile"], maxTouchPoints=2)
        colours = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[colours])
        self.events.clear()
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.events.append(self._receive())

    def evaluate(self, expression: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        return reply.get("result", {}).get("value")

    def screenshot(self, picture: Path) -> None:
        picture.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def call(self, method: str, **parameters: object) -> Any:
        async def send() -> None:
            await self._socket.write_message(json.dumps(request))

        request = {"id": next(self._numbers), "method": method, "params": parameters}
        self._loop.run_until_complete(send())
        while "id" not in (message := self._receive()):
            self.events.append(message)
        return message.get("result", {})

    def close(self) -> None:
        async def hang_up() -> None:
            self._socket.close()
            while await self._socket.read_message() is not None:
                pass

        self._loop.run_until_complete(hang_up())
        self._loop.close()

    def _receive(self) -> dict[str, Any]:
        async def read() -> str:
            return await asyncio.wait_for(self._socket.read_message(), PATIENCE)

        return json.loads(self._loop.run_until_complete(read()))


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
                with closing(Page(tabs[0]["webSocketDebuggerUrl"])) as page:
                    yield page
            finally:
                chromium.terminate()
