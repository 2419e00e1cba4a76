import subprocess
import sys
from inspect import getmembers, isfunction, signature

import pytest

import copulanet
from copulanet import AnswerWarning, InputError, __version__

HEAVY = {"dask", "distributed", "numba", "numpy", "pandas", "zarr"}


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("command", [[], ["learn"]])
def test_help_imports_nothing_heavy(command):
    process = python("-X", "importtime", "-m", "copulanet", *command, "--help")
    imported = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert process.returncode == 0
    assert "Usage: copulanet" in process.stdout
    assert imported & {"typer", *HEAVY} == {"typer"}


def test_importing_the_package_prints_and_loads_nothing():
    process = python("-c", f"import sys, copulanet; assert not {HEAVY} & set(sys.modules)")
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")


def test_a_mistake_ends_in_one_line_without_a_traceback(tmp_path):
    data = tmp_path / "absent.csv"
    process = python("-m", "copulanet", "learn", data, "-o", tmp_path, "--method", "miic")
    assert (process.returncode, process.stderr) == (2, f"Error: There is no file {data}.\n")


def test_the_version(command):
    assert command("--version") == (0, f"copulanet {__version__}\n", "")


def test_every_public_signature_can_be_inspected():
    """That fails on a name which is imported for the type checker alone."""
    for member in (getattr(copulanet, name) for name in copulanet.__all__):
        methods = getmembers(member, isfunction) if isinstance(member, type) else []
        for each in member, *(method for name, method in methods if not name.startswith("_")):
            if each.__module__.startswith("copulanet") and each not in (InputError, AnswerWarning):
                parameters = signature(each).parameters.values()
                assert all(p.annotation is not p.empty for p in parameters if p.name != "self")
