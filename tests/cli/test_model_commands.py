import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import copulanet as cn
from copulanet.tables.writing import write_csv
from tests.oracles import mixed_table

pytestmark = pytest.mark.filterwarnings("ignore::copulanet.AnswerWarning")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    table = mixed_table(300).rename(columns={"rain": "=rain=mm"}).replace({"north": "=1..2"})
    write_csv(table, folder / "data.csv")
    cn.CopulaBayesianNetwork().fit(cn.read_table(folder / "data.csv")).save(folder / "model")
    return folder / "model", folder / "data.csv"


def test_the_commands_give_what_python_gives(command, saved):
    (path, data), table = saved, cn.read_table(saved[1])
    model = cn.load(path)
    status, output, _ = command("fit", data, "-o", "model")
    assert status == 0
    assert 'Column "unit" is set aside' in output
    expected = {
        ("sample", "-n", 50, "--seed", 3): model.sample(50, random_state=3).astype({"wet": bool}),
        ("score", data): pd.DataFrame({"log_density": model.score_samples(table)}),
        ("predict", data, "--target", "grade", "--quantile", 0.2): model.predict(
            table, "grade", [0.2]
        ),
        ("impute", data): model.impute(table).astype({"wet": bool}),
    }
    for (name, *arguments), frame in expected.items():
        assert command(name, "model", *arguments, "-o", "out.csv")[0] == 0
        write_csv(frame, Path("expected.csv"))
        assert Path("out.csv").read_text() == Path("expected.csv").read_text()


def test_evidence_is_read_even_where_names_and_labels_hold_its_signs(command, saved):
    given = "site==1..2", "=rain=mm = ..0.5", "grade=4..6", "wet=false"
    arguments = [part for each in given for part in ("--given", each)]
    assert command("sample", saved[0], "-o", "out.csv", *arguments, "--do", "count=30")[0] == 0
    assert ",'=1..2," in Path("out.csv").read_text()
    rows = cn.read_table("out.csv")
    assert (set(rows["site"]), set(rows["wet"]), set(rows["count"])) == ({"=1..2"}, {0}, {30})
    assert rows["=rain=mm"].max() <= 0.5
    assert set(rows["grade"]) <= {4, 5, 6}


def test_a_given_graph_is_fitted_and_its_undirected_edges_are_remembered(command, saved):
    Path("edges.csv").write_text("source,target,kind\ndose,grade,undirected\n")
    assert command("fit", saved[1], "-o", "m", "--dag", "edges.csv", "--local", "student")[0] == 0
    assert sorted(cn.load("m").laws_.values())[-2:] == ["independent", "student"]
    assert "do not say whether" in command("sample", "m", "-o", "out.csv", "--do", "dose=1")[2]


def test_each_input_row_gets_one_output_row_under_its_name(command, saved):
    Path("new.csv").write_text(",dose,grade\nfirst,1e6,5\nsecond,,\nthird,2,\n")
    Path("bare.csv").write_text("dose,grade\n1,5\nNA,NA\n,\n2,6\n")
    _, _, errors = command("score", saved[0], "new.csv", "-o", "out.csv")
    assert 'range or values: 1, in "dose"' in errors
    scores = pd.read_csv("out.csv", index_col=0)["log_density"]
    assert (scores.index.tolist(), scores["second"]) == (["first", "second", "third"], 0)
    command("impute", saved[0], "bare.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv").count().tolist() == [4, 4]
    assert pd.read_csv("out.csv")["grade"].dtype == np.int64


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sample", "MODEL", "--given", "dose=-1"], "ran from"),
        (["sample", "MODEL", "--given", "dose"], "COLUMN=VALUE"),
        (["sample", "MODEL", "--given", "dose=1", "--given", "dose=2"], "twice"),
        (["sample", "MODEL", "--do", "dose=1..2"], "one value"),
        (["sample", "DATA"], "not a copulanet model"),
        (["predict", "MODEL", "DATA", "--target", "Site"], 'Did you mean "site"'),
        (["predict", "MODEL", "DATA", "--target", "site", "--quantile", "0.5"], "no order"),
        (["fit", "DATA", "--dag", "dag.csv", "--method", "pc"], "leave out --method"),
        (["fit", "DATA", "--local", "vine"], "no local copula"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(command, saved, arguments, message):
    paths = dict(zip(["MODEL", "DATA"], saved, strict=True))
    status, _, errors = command(*(paths.get(each, each) for each in arguments), "-o", "out")
    assert (status, list(Path().iterdir())) == (2, [])
    assert message in errors


def test_cells_that_are_not_the_models_numbers_stay_as_written(command):
    groups = np.repeat(["01", "02", "X"], 40)
    frame = pd.DataFrame({"g": groups, "y": np.arange(120) + 9 * np.sin(np.arange(120))})
    cn.CopulaBayesianNetwork().fit(frame.astype({"g": "category"})).save("model")
    Path("new.csv").write_text("key,g,y\n007,01,\n9007199254740993,02,55.5\n,,20.5\n")
    assert command("impute", "model", "new.csv", "-o", "out.tsv")[2] == ""
    filled = pd.read_csv("out.tsv", sep="\t", dtype=str, keep_default_na=False)
    assert filled["key"].tolist() == ["007", "9007199254740993", ""]
    assert filled["g"].tolist() == ["01", "02", "01"]
    assert float(filled["y"][0]) < 45


def test_an_output_replaces_neither_the_table_nor_part_of_the_model(command, saved):
    model, data = saved
    before = data.read_bytes()
    assert command("score", model, data, "-o", data)[0] == 2
    assert command("sample", model, "-o", model / "zarr.json")[0] == 2
    assert data.read_bytes() == before
    cn.load(model)


def test_memory_does_not_grow_with_the_rows_drawn(command, saved, monkeypatch):
    columns = cn.read_table(saved[1]).shape[1]
    monkeypatch.setattr("copulanet.model.sampling._CHUNK_CELLS", 1000 * columns)
    peaks = []
    for rows in 2000, 2000, 12_000:
        tracemalloc.start()
        command("sample", saved[0], "-n", rows, "-o", "out.csv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]
    assert pd.read_csv("out.csv")["dose"].nunique() == 12_000


def test_alpha_prints_its_curves_and_its_choice(command):
    values = np.random.default_rng(0).normal(size=(300, 3)).cumsum(axis=1)
    pd.DataFrame(values, columns=list("abc")).to_csv("data.csv", index=False)
    status, output, _ = command("alpha", "data.csv", "--try", 0.08, "--try", 3, "--folds", 3)
    assert (status, output.split()[:4]) == (0, ["alpha", "log_density", "error", "arcs"])
    assert "--alpha 0.08" in output
