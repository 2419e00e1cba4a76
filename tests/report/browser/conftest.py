import json
from itertools import count

import pytest

from benchmarks.chromium import browser
from copulanet.report.page import to_html

KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9, "End": 35, "ArrowRight": 39, "ArrowDown": 40}


class Reader:
    """Uses a report through the mouse, the keyboard and a touch screen."""

    def __init__(self, page, folder):
        self.page, self._paths = page, (folder / f"{k}.html" for k in count())

    def open(self, report, rows=1000, **screen):
        path = next(self._paths)
        path.write_text(to_html(report, rows), "utf-8")
        self.page.open(path, **screen)

    def each(self, selector, expression="e.textContent"):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.page.evaluate(f"{found}.map(e => {expression})")

    def visible(self, selector):
        return sum(self.each(selector, "getComputedStyle(e).display != 'none'"))

    def rectangle(self, selector, index=0):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[index]

    def centre(self, selector, index=0):
        box = self.rectangle(selector, index)
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    def node(self, name):
        return self.centre(".node rect", self.each(".node title").index(name))

    def mouse(self, kind, at, **more):
        self.page.call("Input.dispatchMouseEvent", type=f"mouse{kind}", **at, **more)
        self._settle()

    def click(self, at):
        if isinstance(at, str):
            self.each(at, "e.scrollIntoView({block: 'nearest'})")
            at = self.centre(at)
        for kind in "Pressed", "Released":
            self.mouse(kind, at, button="left", clickCount=1)

    def touch(self, *steps):
        """Each step has a point for each finger."""
        kinds = ["touchStart", *["touchMove"] * (len(steps) - 1), "touchEnd"]
        for kind, points in zip(kinds, [*steps, []], strict=True):
            self.page.call("Input.dispatchTouchEvent", type=kind, touchPoints=points)
            self._settle()

    def press(self, *keys):
        for key in keys:
            code, text = KEY_CODES.get(key, 0), "\r" if key == "Enter" else ""
            for kind in "keyDown", "keyUp":
                event = {"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}
                self.page.call("Input.dispatchKeyEvent", **event)

    def search(self, text):
        self.each("#search", "(e.focus(), e.select())")
        self.page.call("Input.insertText", text=text)

    def complaints(self):
        kinds = "Runtime.exceptionThrown", "Log.entryAdded"
        return [event for event in self.page.events if event["method"] in kinds]

    def _settle(self):
        self.page.evaluate(
            "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
        )


@pytest.fixture(scope="session")
def tab():
    with browser("about:blank") as page:
        yield page


@pytest.fixture
def reader(tab, tmp_path):
    """No test may leave an error on the console."""
    yield (reader := Reader(tab, tmp_path))
    assert not reader.complaints()
