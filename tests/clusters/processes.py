"""Real processes for the tests to start, disturb and end."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from time import monotonic, sleep

import psutil

ROOT = Path(__file__).parents[2]
PATIENCE = 120  # Only a test that fails waits this long.


def until(condition):
    """The first true value of `condition`."""
    deadline = monotonic() + PATIENCE
    while not (value := condition()):
        assert monotonic() < deadline, "Waited in vain."
        sleep(0.02)
    return value


class Process:
    """A command in a session of its own, with its output in a log."""

    def __init__(self, log, command, environment):
        self._log = log
        with log.open("w") as file:
            self._popen = subprocess.Popen(
                [*map(str, command)],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                env=os.environ | {name: str(value) for name, value in environment.items()},
                start_new_session=True,
            )
        self.pid = self._popen.pid

    @property
    def log(self):
        return self._log.read_text()

    def until(self, condition):
        """Wait for something that must happen before the process ends."""
        until(lambda: condition() or self._popen.poll() is not None)
        assert self._popen.poll() is None or condition(), self.log

    def until_logged(self, text):
        self.until(lambda: text in self.log)

    def wait(self):
        return self._popen.wait(PATIENCE)

    def signal_group(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def family(self):
        """What still runs in its session, orphans included."""
        members = []
        for process in psutil.process_iter():
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                if os.getsid(process.pid) == self.pid and process.status() != "zombie":
                    members.append(process)
        return members

    def listens_beyond_loopback(self):
        sockets = [each for process in self.family() for each in process.net_connections()]
        hosts = [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN]
        assert hosts
        return not all(ip_address(host).is_loopback for host in hosts)

    def kill(self):
        self.signal_group(signal.SIGKILL)
        self.wait()


class Bench:
    """Starts processes in the working folder, and knows the graph of an undisturbed run."""

    def __init__(self, case):
        self.case, self.processes = case, []

    def start(self, *command, **environment):
        log = Path(f"{len(self.processes)}.log").absolute()
        self.processes.append(Process(log, command, environment))
        return self.processes[-1]

    def python(self, *arguments, within=(), **environment):
        return self.start(*within, sys.executable, *arguments, **environment)

    def learn(self, *options, output="out", **keywords):
        arguments = "learn", *self.case.arguments, "-o", output, *options
        return self.python("-m", "copulanet", *arguments, **keywords)

    def assert_undisturbed(self, run, output="out"):
        assert run.wait() == 0, run.log
        assert "Traceback" not in run.log
        return self.assert_same_graph(output)

    def assert_same_graph(self, output="out"):
        assert Path(output, "edges.csv").read_text() == self.case.edges
        return json.loads(Path(output, "run.json").read_text())
