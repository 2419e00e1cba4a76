import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import zarr

import copulanet as cn
from tests.oracles import mixed_table

STORED = Path(__file__).with_name("models")
pytestmark = pytest.mark.filterwarnings("ignore::copulanet.AnswerWarning")


@pytest.fixture(scope="module")
def model():
    return cn.CopulaBayesianNetwork().fit(mixed_table(200))


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.zarr")
    return tmp_path / "model.zarr"


@pytest.mark.parametrize("copula", ["auto", "gaussian", "student", "bernstein"])
def test_saving_and_loading_changes_no_sample_and_no_score(model, copula, tmp_path):
    table = mixed_table(200).rename(columns={"count": 7, "rain": "a/../b.c =é"})
    dag = cn.OrderSearch().fit(table).causal_graph_
    before = cn.CopulaBayesianNetwork(dag, copula).fit(table)
    before.save(tmp_path / "model")
    after = cn.load(tmp_path / "model")
    assert after.sample(300, {"grade": 6}).equals(before.sample(300, {"grade": 6}))
    assert np.array_equal(after.score_samples(table), before.score_samples(table))
    assert (after.laws_, after.notes_) == (before.laws_, before.notes_)
    assert after.network_.unoriented == before.network_.unoriented


def test_a_model_of_format_1_gives_the_answers_that_it_gave():
    model, answers = cn.load(STORED / "format-1.zarr"), cn.read_table(STORED / "format-1.csv")
    assert set(model.laws_.values()) == {
        "independent",
        "gaussian",
        "student",
        "bernstein",
        "neural",
    }
    np.testing.assert_allclose(model.score_samples(answers), answers["log_density"], atol=1e-3)
    rows = model.sample(len(answers))
    assert list(rows) == list(answers)[:-1]
    np.testing.assert_allclose(rows["minus dose"], 100 - 2 * rows["dose"])


def test_any_file_that_is_lost_or_changed_is_noticed(path, tmp_path):
    for file in [each.relative_to(path) for each in path.rglob("*") if each.is_file()]:
        content = (path / file).read_bytes()
        middle = len(content) // 2
        for damaged in None, content[:middle], content[:middle] + b"\xff\0" + content[middle + 2 :]:
            copy = shutil.copytree(path, tmp_path / "copy", dirs_exist_ok=True)
            (copy / file).unlink() if damaged is None else (copy / file).write_bytes(damaged)
            with pytest.raises(cn.InputError, match="copy is damaged"):
                cn.load(copy)


def test_a_newer_model_is_refused_by_its_version(path):
    about = json.loads((path / "zarr.json").read_text())
    about["attributes"] |= {"version": 2, "written_by": "9.1.0"}
    (path / "zarr.json").write_text(json.dumps(about))
    with pytest.raises(cn.InputError, match=r"model.zarr has format 2.*copulanet 9.1.0"):
        cn.load(path)


def test_what_is_no_model_is_neither_loaded_nor_replaced(model, tmp_path):
    pd.DataFrame({"a": [1]}).to_csv(tmp_path / "table.csv")
    zarr.create_group(tmp_path / "other.zarr").create_array("numbers", data=np.ones(3))
    before = sorted(tmp_path.rglob("*"))
    for path in tmp_path, tmp_path / "table.csv", tmp_path / "other.zarr":
        with pytest.raises(cn.InputError, match="not a copulanet model"):
            cn.load(path)
        with pytest.raises(cn.InputError, match="something other than a model"):
            model.save(path)
    assert sorted(tmp_path.rglob("*")) == before
    with pytest.raises(cn.InputError, match="no model at"):
        cn.load(tmp_path / "absent")


def test_a_save_that_fails_leaves_the_earlier_model(model, path, monkeypatch):
    def fail(*_, **__):
        raise OSError("The disk is full.")

    other = cn.CopulaBayesianNetwork().fit(mixed_table(50)[["dose", "rain"]])
    with monkeypatch.context() as patch:
        patch.setattr(zarr.Group, "create_array", fail)
        with pytest.raises(OSError, match="full"):
            other.save(path)
    assert cn.load(path).sample(5).equals(model.sample(5))
    other.save(path)
    assert list(cn.load(path).sample()) == ["dose", "rain"]
    assert list(path.parent.iterdir()) == [path]
