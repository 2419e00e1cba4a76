import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import copulanet as cn
from copulanet.pipeline import alpha
from tests.oracles import mixed_table


@pytest.fixture(scope="module")
def table():
    return mixed_table()


@pytest.fixture(scope="module")
def model(table):
    return cn.CopulaBayesianNetwork(n_jobs=1).fit(table)


def quietly(function, *arguments, **options):
    with warnings.catch_warnings(action="ignore", category=cn.AnswerWarning):
        return function(*arguments, **options)


def parabola(rows=600):
    x, noise = np.random.default_rng(0).normal(size=(2, rows))
    return pd.DataFrame({"x": x, "y": x**2 + noise / 2})


def test_a_sample_has_every_column_and_only_what_each_can_hold(table, model):
    rows = model.sample(20_000)
    assert list(rows) == list(table)
    for name in "dose", "rain", "count", "grade":
        assert stats.ks_2samp(rows[name], table[name].dropna(), method="asymp").statistic < 0.03
        assert rows[name].between(table[name].min(), table[name].max()).all()
        assert rows[name].dtype == table[name].dtype
    shares = rows["site"].astype(str).value_counts(normalize=True)
    assert (shares - table["site"].value_counts(normalize=True)).abs().max() < 0.02
    assert rows["size"].cat.categories.tolist() == ["small", "medium", "large"]
    assert rows["wet"].equals(rows["wet"].astype(bool))
    assert set(rows["unit"]) == {"mg"}
    assert set(rows["day"]) <= set(table["day"].astype(str))
    assert rows["name"].isna().all()
    np.testing.assert_allclose(rows["minus dose"], 100 - 2 * rows["dose"])
    assert (rows["site code"].astype(str) == rows["site"].astype(str).str.upper()).all()


def test_score_and_sample_describe_one_distribution():
    model = cn.CopulaBayesianNetwork().fit(parabola())
    assert model.laws_["y"] == "neural"
    x, y = np.linspace(-6, 6, 601), np.linspace(-6, 24, 1501)
    grid = pd.DataFrame({"x": np.repeat(x, len(y)), "y": np.tile(y, len(x))})
    masses = np.exp(quietly(model.score_samples, grid)) * (x[1] - x[0]) * (y[1] - y[0])
    assert masses.sum() == pytest.approx(1, abs=0.005)
    rows, bins = model.sample(100_000), ([-9, -1.01, 0.01, 1.01, 9], [-9, 0.01, 0.61, 2.01, 30])
    expected = np.histogram2d(grid["x"], grid["y"], bins, weights=masses)[0]
    drawn = np.histogram2d(rows["x"], rows["y"], bins)[0] / len(rows)
    np.testing.assert_allclose(drawn, expected, atol=0.005)


def test_the_chances_of_discrete_rows_add_up_to_one_and_match_the_samples(table):
    model = cn.CopulaBayesianNetwork(nx.DiGraph([("site", "grade"), ("grade", "size")]))
    model.fit(table[["site", "grade", "size"]])
    shares = model.sample(50_000).value_counts(normalize=True)
    every = pd.MultiIndex.from_product(shares.index.levels)
    chances = np.exp(model.score_samples(every.to_frame(index=False)))
    assert chances.sum() == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(shares.reindex(every, fill_value=0), chances, atol=0.006)


@pytest.mark.parametrize("copula", ["gaussian", "student", "bernstein", "neural"])
def test_marginals_are_kept_when_the_graph_loses_a_dependence(copula):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 800))
    frame = pd.DataFrame({"a": a, "b": a + b / 2, "c": 2 * a + b / 2 + noise / 2})
    frame["side"] = np.array(list("lmr"))[np.digitize(frame["c"], [-1.5, 1.5])]
    collider = nx.DiGraph([("a", "c"), ("b", "c"), ("a", "side"), ("b", "side")])
    rows = cn.CopulaBayesianNetwork(collider, copula).fit(frame).sample(20_000)
    assert stats.ks_2samp(rows["c"], frame["c"]).statistic < 0.03
    assert np.mean(rows["side"] == "m") == pytest.approx(np.mean(frame["side"] == "m"), abs=0.03)


@pytest.mark.parametrize(
    "given", [{"site": "north"}, {"grade": (6, 8)}, {"rain": 0}, {"wet": True}]
)
def test_evidence_matches_selecting_the_rows_that_have_it(model, given):
    everyone, ((name, value),) = model.sample(60_000, random_state=1), given.items()
    holds = everyone[name].between(*value) if isinstance(value, tuple) else everyone[name] == value
    rows, numeric = model.sample(20_000, given), ["dose", "rain", "count", "grade"]
    gaps = rows[numeric].mean() - everyone.loc[holds, numeric].mean()
    assert (gaps.abs() / everyone[numeric].std()).max() < 0.05
    assert set(rows[name]) == set(everyone.loc[holds, name])


def test_a_twin_stands_for_its_original(table, model):
    assert model.sample(5, {"minus dose": 96.0})["dose"].tolist() == pytest.approx([2] * 5)
    assert model.sample(500, {"minus dose": (90, 96)})["dose"].between(1.999, 5.001).all()
    assert set(model.sample(5, {"site code": "EAST", "unit": "mg"})["site"]) == {"east"}
    rows = table[:20]
    filled = quietly(model.impute, rows.assign(dose=np.nan, **{"site code": None}))
    np.testing.assert_allclose(filled["dose"], rows["dose"])
    assert filled["site code"].tolist() == rows["site code"].tolist()
    blind = quietly(model.predict, rows.drop(columns=["dose", "minus dose"]), "dose")
    pd.testing.assert_frame_equal(model.predict(rows, "dose"), blind)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"given": {"rain": -1}}, r'"rain" cannot be -1: .* ran from 0 to \d'),
        ({"do": {"dose": 1e9}}, "cannot extrapolate"),
        ({"given": {"dose": (1e8, 1e9)}}, "ran from"),
        ({"given": {"dose": (3, 2)}}, "ends before it starts"),
        ({"given": {"grade": 5.37}}, "was one of 3, 4, 5"),
        ({"given": {"grade": (5.2, 5.8)}}, "was one of"),
        ({"given": {"count": 20.5}}, "whole numbers"),
        ({"given": {"site": "west"}}, 'was one of .*"north"'),
        ({"given": {"site": ("a", "b")}}, "no order"),
        ({"given": {"unit": "kg"}}, 'was one of "mg"'),
        ({"given": {"dose": "much"}}, 'takes finite numbers, not "much"'),
        ({"given": {"dose": np.nan}}, "cannot be nan"),
        ({"given": {"Dose": 1}}, 'Did you mean "dose"'),
        ({"given": {"name": "x"}}, "set aside"),
        ({"given": {"dose": 2, "minus dose": 96}}, "twice"),
        ({"given": {"dose": 2}, "do": {"dose": 2}}, "twice"),
        ({"do": {"dose": (1, 2)}}, "one value"),
        ({"n_samples": 0}, "number of rows"),
    ],
)
def test_what_cannot_be_sampled_is_refused(model, query, message):
    with pytest.raises(cn.InputError, match=message):
        model.sample(**query)


def test_evidence_that_is_too_unlikely_says_so(monkeypatch):
    monkeypatch.setattr("copulanet.model.sampling._MOST_DRAWS", 300_000)
    x, *noise = np.random.default_rng(0).normal(size=(3, 500))
    frame = pd.DataFrame({"x": x, "y": x + noise[0] / 10, "z": x + noise[1] / 10})
    model = cn.CopulaBayesianNetwork(nx.DiGraph(["xy", "xz"]), "gaussian").fit(frame)
    with pytest.raises(cn.InputError, match="too unlikely to sample"):
        model.sample(100, {"y": (0.6, None), "z": (None, -0.6)})
    with pytest.warns(cn.AnswerWarning, match="worth about"):
        model.sample(20_000, {"y": 2.0})


def test_an_intervention_says_when_it_rests_on_an_unoriented_arc():
    a, b, c, d, e = np.random.default_rng(0).normal(size=(5, 1000))
    frame = pd.DataFrame({"a": a, "b": b, "c": a + b + c, "d": d, "e": d + e})
    model = cn.CopulaBayesianNetwork().fit(frame)
    with pytest.warns(cn.AnswerWarning, match='do not say whether "[de]" drives "[de]"'):
        model.sample(5, do={"d": 0})
    with warnings.catch_warnings(action="error"):
        model.sample(5, do={"a": 0}, given={"d": 0})
        model.sample(5, do={"d": 0, "e": 0})


def test_rows_outside_the_range_get_finite_answers_and_are_counted(table, model):
    rows = table[:3].assign(rain=[-5, 1e200, 1], site=["west", "east", "east"], grade=[5, 5, 99])
    rows = rows.assign(**{"site code": None})
    with pytest.warns(cn.AnswerWarning) as caught:
        scores = model.score_samples(rows)
    assert "range or values: 4, in" in " ".join(str(each.message) for each in caught)
    assert np.isfinite(scores).all()
    assert np.isfinite(quietly(model.predict, rows, "dose")).all(axis=None)


def test_predictions_have_the_columns_that_suit_the_target(table, model):
    rows = mixed_table(seed=1)
    grade, site = (quietly(model.predict, rows, name) for name in ("grade", "site"))
    levels = sorted(set(table["grade"]))
    assert list(grade) == ["grade", "q0.05", "q0.5", "q0.95", *(f"P({x})" for x in levels)]
    np.testing.assert_allclose(grade.iloc[:, 4:] @ levels, grade["grade"])
    assert 0.85 < rows["grade"].between(grade["q0.05"], grade["q0.95"]).mean() < 0.95
    np.testing.assert_allclose(site.iloc[:, 1:].sum(axis=1), 1)
    assert ("P(" + site["site"].astype(str) + ")").equals(site.iloc[:, 1:].idxmax(axis=1))
    assert np.mean(site["site"] == rows["site"]) > 0.55  # Chance gives 0.38.
    with pytest.raises(cn.InputError, match="between 0 and 1"):
        model.predict(rows, "dose", quantiles=[5])


def test_imputing_fills_every_gap_in_kind_and_changes_nothing_else(table, model):
    rows = table[:200].drop(columns=["name", "day"]).convert_dtypes()
    gappy = rows.mask(np.random.default_rng(0).random(rows.shape) < 0.2)
    filled = quietly(model.impute, gappy)
    assert filled.notna().all(axis=None)
    assert filled.dtypes.equals(gappy.dtypes)
    assert filled.mask(gappy.isna()).equals(gappy)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("count", pd.Series(["31", "20", None], dtype="string"), str),
        ("dose", pd.Series([1, 2, None], dtype="Int64"), float),
        ("site", pd.Series([None] * 3, dtype="Int64"), str),
        ("wet", pd.Series([True, False, None], dtype=object), bool),
    ],
)
def test_imputing_copes_with_a_column_of_another_dtype(table, model, name, cells, kind):
    rows = table[["dose", "site", "count", "wet"]][:3].assign(**{name: cells})
    assert isinstance(quietly(model.impute, rows)[name][2], kind)


def test_gaps_that_go_with_another_column_do_not_bias_imputations():
    rng = np.random.default_rng(0)
    whole = pd.DataFrame(
        (rng.normal(size=(2000, 3)) * [1, 0.5, 0.5]).cumsum(1), columns=list("xyz")
    )
    gaps = (whole["x"] > 0) & (rng.random(2000) < 0.8)
    frame = whole.assign(y=whole["y"].mask(gaps))
    filled = quietly(cn.CopulaBayesianNetwork(nx.DiGraph(["xy", "yz"])).fit(frame).impute, frame)
    assert abs((filled["y"] - whole["y"])[gaps].mean()) < 0.1


@pytest.mark.parametrize("copula", ["gaussian", "neural"])
def test_answers_level_off_at_the_end_of_the_range(copula):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 100, 1000)
    model = cn.CopulaBayesianNetwork(nx.DiGraph(["xy"]), copula)
    model.fit(pd.DataFrame({"x": x, "y": x + 2 * rng.normal(size=1000)}))
    assert quietly(model.predict, pd.DataFrame({"x": [99.5, 101, 200]}), "y")["y"].min() > 96
    assert model.sample(2000, do=pd.Series({"x": x.max()}))["y"].mean() > 96
    assert model.sample(2000, {"x": (99.5, None)})["x"].is_unique


def test_a_hundred_categories_keep_their_effects_and_too_many_are_noted(monkeypatch):
    rng = np.random.default_rng(0)
    codes, effects = rng.integers(100, size=3000), rng.normal(size=100)
    frame = pd.DataFrame(
        {"c": [f"k{i}" for i in codes], "y": effects[codes] + rng.normal(0, 0.2, 3000)}
    )
    model = cn.CopulaBayesianNetwork(nx.DiGraph(["cy"]))
    assert (
        np.std(model.fit(frame).predict(frame[:300], "y", 0.5)["y"] - effects[codes[:300]]) < 0.15
    )
    monkeypatch.setattr("copulanet.pipeline.fitting.MOST_CATEGORIES", 8)
    assert '"c" has 100 categories' in model.fit(frame).notes_[-1]


def test_no_level_is_impossible_when_a_parent_is_unknown(table, model):
    chances = quietly(model.predict, table[["count"]][:50], "grade").filter(like="P(")
    assert chances.min(axis=None) > 0


def test_a_table_with_none_of_the_columns_is_refused(model):
    with pytest.raises(cn.InputError, match="none of the columns"):
        model.score_samples(pd.DataFrame({"other": [1.0]}))


def test_one_model_on_any_back_end_and_in_any_layout(table, model, client):
    for other in (
        cn.CopulaBayesianNetwork(n_jobs=2).fit(table.iloc[::-1, ::-1]),
        cn.CopulaBayesianNetwork(cn.OrderSearch(client=client)).fit(table),
    ):
        rows, modelled = other.sample(200), list(model.dag_)
        pd.testing.assert_frame_equal(rows[modelled], model.sample(200)[modelled])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"structure": nx.DiGraph(["xy", "yz", "zx"])}, "cycle"),
        ({"structure": nx.DiGraph([("x", "Y")])}, 'Did you mean "y"'),
        ({"structure": "miic"}, "learner"),
        ({"copula": "clayton"}, "no local copula"),
    ],
)
def test_a_bad_structure_or_copula_is_refused(options, message):
    with pytest.raises(cn.InputError, match=message):
        cn.CopulaBayesianNetwork(**options).fit(parabola(50).assign(z=np.arange(50) % 7))


def test_scikit_learn_clones_and_searches_the_estimators():
    frame = parabola(400)
    with pytest.raises(NotFittedError):
        clone(cn.CopulaBayesianNetwork(cn.MIIC()).fit(frame)).sample()
    grid = {"structure__alpha": [0.02, 5.0], "copula": ["gaussian", "auto"]}
    search = GridSearchCV(cn.CopulaBayesianNetwork(cn.MIIC()), grid, cv=2).fit(frame)
    assert search.best_params_ == {"structure__alpha": 0.02, "copula": "auto"}
    search = GridSearchCV(cn.OrderSearch(), {"score": ["gaussian", "flexible"]}, cv=2).fit(frame)
    assert search.best_estimator_.get_params()["score"] == "flexible"
    truth = stats.norm.logpdf(frame["x"]) + stats.norm.logpdf(frame["y"], frame["x"] ** 2, 0.5)
    for learner in cn.PC(), cn.TabuSearch():
        assert cross_val_score(learner, frame, cv=4).mean() == pytest.approx(truth.mean(), abs=0.4)


def chain(rows):
    values = np.random.default_rng(0).normal(size=(rows, 5))
    return pd.DataFrame(np.column_stack([values[:, :3].cumsum(axis=1), values[:, 3:]]))


def test_the_chosen_alpha_finds_the_true_arcs():
    choice = cn.choose_alpha(chain(600), [0.0, 0.05, 1.0], folds=3)
    assert (choice.alpha, choice.rule) == (0.05, "likelihood")
    assert choice.curves["arcs"].tolist()[1:] == [2, 0]


def test_copies_of_a_row_share_a_fold(monkeypatch):
    folds = []
    monkeypatch.setattr(alpha, "_run_fold", lambda *args: folds.append(args[-1]) or [0, 0])
    cn.choose_alpha(pd.concat([chain(40)] * 3), [0.01, 0.1], folds=4)
    assert sorted(len(test) for _, test in folds) == [0, 30, 30, 30, 30]
    assert all(train.merge(test).empty for train, test in folds)


def test_without_a_peak_the_plateau_of_the_arcs_decides():
    curves = pd.DataFrame({"alpha": range(8), "arcs": [9, 7, 4, 4, 1, 0, 0, 0]})
    choice = alpha.pick_alpha(curves.assign(log_density=-curves["alpha"]))
    assert (choice.alpha, choice.rule) == (2, "plateau")
