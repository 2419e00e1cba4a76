import re
import sys
from time import sleep

from copulanet.cli import progress
from copulanet.pipeline.coordinator import Progress

STATE = Progress("skeleton", pending=1200, computed=3000, cached=1000, round=2, edges=57)
LINE = r"skeleton, round 2: 57 edges left, 1,200 to go, 3,000 computed at [\d,.]+/s, cache hits 25%"


def shown(capsys, lines):
    text = ""
    with progress.progress_display() as watch:
        watch(STATE)
        for _ in range(1000):
            if len(re.findall(LINE, text := text + capsys.readouterr().err)) >= lines:
                return text
            sleep(0.01)
    raise AssertionError(text)


def test_a_log_gets_timestamped_lines_even_while_no_task_ends(capsys, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LOG_LINES", 0.01)
    for line in shown(capsys, 3).splitlines():
        assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [ -~]+", line)


def test_a_terminal_gets_one_line_that_is_drawn_again(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "200")
    assert "\n" not in shown(capsys, 2)
