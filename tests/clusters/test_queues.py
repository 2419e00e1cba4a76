"""The job scripts of `--cluster`, and the options of clusters."""

import dask
import dask_jobqueue  # noqa: F401  (Its defaults must be there before a test sets any.)
import pytest


@pytest.fixture
def learn(command, case):
    return lambda options: command("learn", *case.arguments, "-o", "out", *options.split())


@pytest.mark.parametrize(
    ("system", "lines"),
    [
        ("slurm", ["-p long", "-A lab", "--cpus-per-task=4", "--mem=8G", "-t 02:00:00"]),
        ("pbs", ["-q long", "-A lab", "ncpus=4:mem=8", "walltime=02:00:00"]),
    ],
)
def test_a_dry_run_prints_the_script_of_the_flags_over_the_configuration(
    learn, tmp_path, system, lines
):
    configured = {
        "cores": 16,
        "memory": "8GiB",
        "queue": "short",
        "account": "lab",
        "job-script-prologue": ["module load python"],
        "worker-extra-args": ["--lifetime", "1h"],
        "shared-temp-directory": str(tmp_path),
    }
    with dask.config.set({f"jobqueue.{system}.{key}": each for key, each in configured.items()}):
        status, script, _ = learn(
            f"--cluster {system} --cores 4 --queue long --walltime 02:00:00 --dry-run"
        )
    assert status == 0
    for text in *lines, "module load python", "--nthreads 1", "--nworkers 4 --lifetime 1h":
        assert text in script
    assert f"--tls-key {tmp_path}/" in script
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--cluster slurm --workers 2", "Pass one"),
        ("--cluster slurn", 'Did you mean "slurm"'),
        ("--cluster pbs", "no qsub"),
        ("--dry-run", "--dry-run needs --cluster"),
        ("--workers 2 --jobs 2", "--jobs needs --cluster"),
        ("--tls keys", "--tls needs --scheduler"),
        ("--performance-report report.html", "needs --workers or"),
        ("--workers 1 --memory 4", "with its unit"),
        ("--workers 1 --memory plenty", "with its unit"),
        ("--scheduler absent.json", "has written its address to absent.json"),
        ("--scheduler tls://127.0.0.1:1", "needs keys"),
        ("--scheduler tls://127.0.0.1:1 --tls absent", "no key.pem in absent"),
    ],
)
def test_a_mistake_gets_status_2(learn, monkeypatch, tmp_path, options, message):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("copulanet.workers.clients.CONNECT_SECONDS", 0.1)
    status, _, errors = learn(options)
    assert status == 2
    assert message in errors
