from dataclasses import replace
from html.parser import HTMLParser

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from copulanet import read_table
from copulanet.report import page, sample
from copulanet.report.page import to_html
from copulanet.report.sample import as_json
from tests.report.cases import AWKWARD, awkward_report, embedded, report_on


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), set()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.add(data)


def test_users_text_adds_no_markup_and_the_page_refers_to_nothing():
    html, plain = to_html(awkward_report(), 100), [f"x{j}" for j in range(len(AWKWARD))]
    twin = report_on(nx.path_graph(plain, nx.DiGraph), notes=plain, options={"drop": plain})
    parsed = Parsed(html)
    assert parsed.tags == Parsed(to_html(twin, 100)).tags
    assert set(AWKWARD.values()) <= parsed.texts
    assert set(embedded(html)["names"]) == set(AWKWARD.values())
    assert set(embedded(html)["columns"][0]["labels"]) == set(AWKWARD.values())
    assert not parsed.attributes & {"src", "href", "style", "onerror"}


def test_the_sample_is_of_whole_rows_from_all_over_the_table():
    frame = pd.DataFrame({"a": np.arange(9000), "b": -np.arange(9000), "private": "secret"})
    html = to_html(report_on(nx.DiGraph({"a": "b", "private": ""}), frame), 500)
    a, b, private = embedded(html)["columns"]
    assert a["values"] == [-x for x in b["values"]]
    assert len(set(a["values"])) == 500
    assert np.mean(a["values"]) == pytest.approx(4500, abs=400)
    assert private is None
    assert "secret" not in html


def test_without_rows_the_page_does_not_depend_on_the_tables_cells():
    report = awkward_report()
    other = replace(report, frame=report.frame.map(len))
    assert to_html(report, 0) == to_html(other, 0)
    assert to_html(report, 1) != to_html(other, 1)


def test_limits_keep_the_strongest_edges_and_are_told(monkeypatch):
    monkeypatch.setattr(page, "MOST_EDGES", 3)
    monkeypatch.setattr(page, "MOST_ISOLATED", 2)
    monkeypatch.setattr(sample, "MOST_CELLS", 40)
    html = to_html(report_on(nx.path_graph("abcdefgh", nx.DiGraph), target="h"), 1000)
    data = embedded(html)
    assert (data["names"], data["undrawn"], data["target"]) == (list("abcdh"), list("efg"), 4)
    assert [edge["strength"] for edge in data["edges"]] == [1, 1 / 2, 1 / 3]
    for told in "Only the 3 strongest", "3 variables with no edge among", "holds 10 of":
        assert told in html


def test_a_graph_without_edges_says_so():
    assert "No edge was found" in to_html(report_on(nx.empty_graph("ab", nx.DiGraph)), 10)


@pytest.mark.parametrize(
    ("column", "values", "labels"),
    [
        (pd.array([3, None], "Int64"), [3, None], None),
        (pd.arrays.SparseArray([0, 2.5], fill_value=0), [0, 2.5], None),
        (["10", None, "9"], [10, None, 9], None),
        (["b", None, "a", 1], [2, None, 1, 0], ["1", "a", "b"]),
        ([True, False], [1, 0], ["False", "True"]),
        (pd.array([True, None], "boolean"), [0, None], ["True"]),
        (pd.Categorical(["high", "low"], ["low", "unseen", "high"]), [1, 0], ["low", "high"]),
        (pd.to_datetime(["2020-02-01", "2020-01-01"]), [1, 0], ["2020-01-01", "2020-02-01"]),
        ([np.nan, np.nan], [None, None], None),
    ],
)
def test_each_kind_of_column_gets_positions(column, values, labels):
    assert as_json(pd.Series(column)) == {"values": values, "labels": labels}


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e-200), (-5e300, 1e298)])
def test_rounding_moves_no_point_by_a_pixel(offset, scale):
    values = offset + scale * np.random.default_rng(0).normal(size=200)
    assert np.abs(as_json(pd.Series(values))["values"] - values).max() < np.ptp(values) / 1000


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_true_and_false_are_shown_as_the_file_spells_them(tmp_path, suffix):
    columns = {"a": ["TRUE", "FALSE", "TRUE"], "b": [None, "false", "true"], "c": [0, 1, 1]}
    frame, path = pd.DataFrame(columns | {"d": [True, False, False]}), tmp_path / f"t{suffix}"
    (frame.to_csv if suffix == ".csv" else frame.to_parquet)(path, index=False)
    data = embedded(to_html(report_on(nx.path_graph("abcd", nx.DiGraph), read_table(path)), 3))
    labels = [["FALSE", "TRUE"], ["false", "true"], None, ["False", "True"]]
    assert [column["labels"] for column in data["columns"]] == labels
    assert sorted(data["columns"][0]["values"]) == [0, 1, 1]
