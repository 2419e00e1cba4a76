"""Machine code is kept between processes, and no fault of its files fails a run."""

import importlib.util
import shutil
import sys

import pytest
from numba import config

from copulanet import compiled

SOURCE = """
from copulanet.compiled import kernel

@kernel
def double(x):
    return 2 * x
"""


@pytest.fixture
def run(tmp_path, monkeypatch, caplog):
    """Import the kernel anew and call it, as a new process would. Give what it announced."""
    (tmp_path / "doubling.py").write_text(SOURCE)
    monkeypatch.setattr(config, "CACHE_DIR", "")

    def run(numbers=(21, 0.25)):
        spec = importlib.util.spec_from_file_location("doubling", tmp_path / "doubling.py")
        monkeypatch.setitem(
            sys.modules, "doubling", module := importlib.util.module_from_spec(spec)
        )
        spec.loader.exec_module(module)
        caplog.clear()
        compiled._announce.cache_clear()
        assert [module.double(x) for x in numbers] == [2 * x for x in numbers]
        assert bool(module.double.stats.cache_misses) == bool(caplog.messages)
        return "".join(caplog.messages)

    return run


def test_only_the_first_run_compiles_and_says_so_once(run):
    assert run().count("Compiling") == 1
    assert run() == ""


def test_processes_that_compile_at_once_do_not_swap_their_code(run, tmp_path):
    run([21])
    slower = {file: file.read_bytes() for file in tmp_path.rglob("*.nbc")}
    shutil.rmtree(tmp_path / "__pycache__")
    run([0.25])  # It does not see the other, whose code lands last.
    for file, code in slower.items():
        file.write_bytes(code)
    assert run([0.25, 21]) == ""


def test_a_file_that_was_cut_short_is_compiled_again(run, tmp_path):
    run()
    for file in tmp_path.rglob("*.nbc"):
        file.write_bytes(file.read_bytes()[:100])
    assert "Compiling" in run()
    assert run() == ""


@pytest.mark.skipif(sys.platform != "linux", reason="The user's cache is elsewhere.")
def test_a_package_that_cannot_be_written_to_uses_the_users_cache(run, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()  # Unlike a lack of permission, this also stops root.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))
    assert "Compiling" in run()
    assert run() == ""
    assert any((tmp_path / "user").rglob("*.nbc"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    assert "NUMBA_CACHE_DIR" in run()
