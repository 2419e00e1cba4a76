"""The compose file, without a Docker engine: its services' commands run as plain processes."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.clusters.processes import ROOT


@pytest.fixture(scope="module")
def services():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    resolve = [*compose, "--profile", "run", "config", "--format", "json"]
    return json.loads(subprocess.check_output(resolve, cwd=ROOT))["services"]


def outside(command):
    """A container's command, with this machine's folder and host in place of the container's."""
    local = (word.replace("/keys", "keys").replace("scheduler:", "127.0.0.1:") for word in command)
    return [word for word in local if word != "CMD"]


def test_ports_are_on_loopback_and_workers_see_no_data(services):
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"]
    assert "/data" not in [volume["target"] for volume in services["worker"]["volumes"]]


def test_the_services_become_healthy_and_learn(bench, services):
    def start(name, *options):
        service = services[name]
        return bench.start(*outside(service["entrypoint"] + service["command"]), *options)

    def is_healthy(name):
        return bench.start(*outside(services[name]["healthcheck"]["test"])).wait() == 0

    running = {}
    for name, options in ("scheduler", ["--host", "127.0.0.1"]), ("worker", []):
        assert not is_healthy(name)
        running[name] = start(name, *options)
        running[name].until(lambda name=name: is_healthy(name))
    shutil.copy(bench.case.arguments[0], "data.csv")
    bench.assert_undisturbed(start("coordinator", *bench.case.arguments[1:]))
    running["scheduler"].signal_group(signal.SIGTERM)
    assert [process.wait() for process in running.values()] == [0, 0]
    assert not Path("keys").exists()
