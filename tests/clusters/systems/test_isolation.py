"""Hosts, disks and memory as the kernel's namespaces and Dask's limits make them."""

import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import pytest


def after(script):
    """A prefix that runs a command after a script, with mounts of its own."""
    return ["unshare", "--mount", "sh", "-ec", f'{script}; exec "$@"', "sh"]


@pytest.fixture
def hosts():
    """Prefixes that run a command on three hosts, 10.0.0.1 to 10.0.0.3, joined by a bridge."""
    names = [f"copulanet-{uuid4().hex[:8]}" for _ in range(3)]
    hub = names[0]
    steps = [f"netns add {name}" for name in names] + [f"-n {hub} link add net type bridge"]
    for i, name in enumerate(names, 1):
        if name != hub:
            steps += [
                f"-n {hub} link add to{i} type veth peer name net netns {name}",
                f"-n {hub} link set to{i} master net up",
            ]
        steps.append(f"-n {name} address add 10.0.0.{i}/24 dev net")
        steps += [f"-n {name} link set {device} up" for device in ("lo", "net")]
    try:
        for step in steps:
            subprocess.run(["ip", *step.split()], check=True)
        yield [["ip", "netns", "exec", name] for name in names]
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], check=False)


def test_workers_on_other_hosts_need_no_shared_folder(bench, hosts, tmp_path):
    role = "-m", "copulanet.workers"
    scheduler = bench.python(*role, "scheduler", "keys", "--host", "10.0.0.1", within=hosts[0])
    scheduler.until(Path("keys/scheduler.json").exists)
    # Each worker gets a copy of the keys, on an empty disk that hides the data and the results.
    tests = tmp_path.parent
    alone = after(f"mount -t tmpfs tmpfs {tests}; cp -r keys {tests}; cd {tests}")
    for host in hosts[1:]:
        bench.python(*role, "worker", "keys", within=host + alone).until_logged("Registered to")
    run = bench.learn("--scheduler", "keys/scheduler.json", "--tls", "keys", within=hosts[0])
    bench.assert_undisturbed(run)
    assert all(f"tls://10.0.0.{i}:" in scheduler.log for i in (2, 3))


@pytest.mark.parametrize(
    ("options", "reason"), [("size=64k", "full"), ("ro", "Read-only")], ids=["full", "read-only"]
)
def test_a_run_finishes_on_a_disk_that_takes_no_cache(bench, options, reason):
    Path("disk").mkdir()
    run = bench.learn("--cache", "disk/cache", within=after(f"mount -t tmpfs -o {options} x disk"))
    note = bench.assert_undisturbed(run)["notes"][-1]
    assert "Could not write the cache" in note
    assert reason in note


def test_the_cache_leaves_room_for_the_results(bench):
    Path("disk").mkdir()
    learn = "-m", "copulanet", "learn", *bench.case.arguments, "-o", "disk/out"
    within = ["unshare", "--mount", "sh", "-ec"]
    script = 'mount -t tmpfs -o size=180k x disk; "$@"; cp -r disk/out .'
    bench.assert_undisturbed(bench.start(*within, script, "sh", sys.executable, *learn))
