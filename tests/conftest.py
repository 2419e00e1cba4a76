import sys

import pytest


@pytest.fixture(scope="session")
def client():
    """Two worker processes, as `--workers 2` starts them."""
    from copulanet.workers.clients import local_client

    with local_client(2) as client:
        yield client


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run `copulanet ...` in this process and a scratch folder: (status, output, errors)."""
    from copulanet.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["copulanet", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run
