import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import average_precision_score, roc_auc_score

import copulanet as cn
from benchmarks.networks.genes import expression, regulatory_network
from tests.report.cases import embedded


@pytest.fixture
def genes(command):
    frame = expression(regulatory_network(12), 200).astype(float).rename(columns={"G1": "=G1"})
    frame.to_csv("genes.csv", index=False)
    return frame


def test_the_command_writes_what_the_function_returns(command, genes):
    Path("factors.txt").write_text("=G1\nG2\nG3\nG99\n")
    status, output, errors = command(
        "network", "genes.csv", "-o", "out", "--regulators", "factors.txt"
    )
    assert status == 0
    assert "not causal" in output
    assert '"G99"' in errors
    with pytest.warns(UserWarning, match="G99"):
        expected = cn.infer_network(genes, regulators="factors.txt")
    assert_frame_equal(pd.read_csv("out/ranking.csv"), expected.replace("=G1", "'=G1"))
    assert list(pd.read_csv("out/edges.csv")) == ["source", "target", "kind", "weight"]
    record = json.loads(Path("out/run.json").read_text())
    assert (record["rows"], record["regulators"], record["variables"]) == (200, 3, list(genes))
    assert (record["options"]["method"], record["cached"]) == ("bayes", 0)
    command("network", "genes.csv", "-o", "out", "--regulators", "factors.txt", "--threshold", 0.9)
    assert json.loads(Path("out/run.json").read_text())["computed"] == 0


def test_the_report_shows_the_edges_and_says_that_they_are_not_causal(command, genes):
    command("network", "genes.csv", "-o", "out", "--method", "relevance")
    data = embedded(Path("out/report.html").read_text("utf-8"))
    weights = pd.read_csv("out/edges.csv")["weight"].tolist()
    assert weights
    assert [edge["strength"] for edge in data["edges"]] == pytest.approx(weights)
    assert (data["causal"], set(data["names"])) == (False, set(genes))


def test_genes_in_rows_are_pointed_out_and_read_on_request(command, genes):
    genes.add_prefix("sample", axis=0).T.to_csv("rows.tsv", sep="\t", index_label="gene")
    assert "looks transposed" in command("network", "rows.tsv", "-o", "a", "--method", "clr")[2]
    assert "transposed" not in command("network", "genes.csv", "-o", "a", "--method", "clr")[2]
    command("network", "rows.tsv", "-o", "b", "--method", "clr", "--transpose")
    assert Path("a/ranking.csv").read_text() == Path("b/ranking.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--method genie", 'Did you mean "genie3"'),
        ("--trees 10", "bayes does not use --trees"),
        ("--method clr --estimator kraskov", "no estimator"),
        ("--method clr --bins 5", "has no bins"),
        ("--method clr --estimator bins --bins 1", "from 2 to 256"),
        ("--method lasso --rule xor", "no rule"),
        ("--method lasso --penalty 0", "above 0"),
        ("--method blanket --target G2 --rule or", "--rule has no effect"),
        ("--method blanket --target g2", 'Did you mean "G2"'),
        ("--method aracne --threshold 0.1 --significance 0.1", "has no effect"),
        ("--method pairwise --fdr 1", "between 0 and 1"),
        ("--threshold nan", "0 or more"),
        ("--chains 0", "number of chains"),
        ("--regulators absent.txt", "no file absent.txt"),
        ("--transpose", "no names in its first column"),
    ],
)
def test_a_mistake_gets_status_2_and_writes_nothing(command, genes, arguments, message):
    status, output, errors = command("network", "genes.csv", "-o", "out", *arguments.split())
    assert (status, output) == (2, "")
    assert message in errors
    assert not Path("out").exists()


@pytest.mark.parametrize(("method", "message"), [("pairwise", "needs 2,003"), ("glasso", "2,000")])
def test_a_table_past_a_limit_is_refused(method, message):
    with pytest.raises(cn.InputError, match=message):
        cn.infer_network(np.random.default_rng(0).random((20, 2001)), method)


def test_compare_scores_a_ranking_over_all_ordered_pairs(command):
    rng = np.random.default_rng(0)
    pairs = pd.DataFrame(np.argwhere(~np.eye(9, dtype=bool)), columns=["source", "target"])
    real = rng.random(72) < 0.3
    weights = np.round(rng.normal(real), 1)
    pairs[real].to_csv("truth.csv", index=False)
    pairs.assign(weight=weights)[weights > -0.5].to_csv("ranking.csv", index=False)
    result = json.loads(command("compare", "ranking.csv", "truth.csv", "--json")[1])
    assert result["aupr"] == pytest.approx(average_precision_score(real, weights.clip(-0.5)))
    assert result["auroc"] == pytest.approx(roc_auc_score(real, weights.clip(-0.5)))
    assert f"AUPR   {result['aupr']:.3f}" in command("compare", "ranking.csv", "truth.csv")[1]


def test_a_truth_may_list_absent_links_with_weight_0(command):
    Path("ranking.csv").write_text("source,target,weight\na,b,2\nb,a,1\n")
    Path("truth.csv").write_text("source,target,weight\na,b,1\nb,a,0\nb,c,0\n")
    result = json.loads(command("compare", "ranking.csv", "truth.csv", "--json")[1])
    assert result == {"aupr": 1, "auroc": 1, "chance": pytest.approx(1 / 6)}


@pytest.mark.parametrize(
    ("ranking", "truth", "message"),
    [
        ("a,b,high", "a,b", 'line 2: the weight is "high"'),
        ("a,b,1\na,b,2", "a,b", "line 3: this link is listed twice"),
        ("a,b,1", "", "must have some links"),
    ],
)
def test_compare_refuses_what_it_cannot_score(command, ranking, truth, message):
    Path("ranking.csv").write_text(f"source,target,weight\n{ranking}\n")
    Path("truth.csv").write_text(f"source,target\n{truth}\n")
    status, _, errors = command("compare", "ranking.csv", "truth.csv")
    assert status == 2
    assert message in errors
