"""The fitted network on real tables: fitted to half of the distinct rows, judged on the rest."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import ks_2samp
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import IterativeImputer
from sklearn.metrics import r2_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

import copulanet as cn
from benchmarks.cases import tables
from benchmarks.timing import show

SPLITS = 3
SAMPLES = 20_000


@cache
def fitted(path: Path, split: int) -> tuple[cn.CopulaBayesianNetwork, pd.DataFrame, pd.DataFrame]:
    rows = cn.read_table(path).select_dtypes("number").dropna().drop_duplicates()
    rows, half = rows.sample(frac=1, random_state=100 + split), len(rows) // 2
    return cn.CopulaBayesianNetwork().fit(rows[:half]), rows[:half], rows[half : 2 * half]


def means(path: Path, rows: list[dict[str, float]]) -> dict[str, object]:
    return {"table": path.stem, **pd.DataFrame(rows).mean()}


def realism(folder: Path | None) -> None:
    results = [
        means(path, [_realism(*fitted(path, split)) for split in range(SPLITS)])
        for path in tables(folder)
    ]
    show("Samples against held-out rows", results)


def _realism(
    model: cn.CopulaBayesianNetwork, train: pd.DataFrame, test: pd.DataFrame
) -> dict[str, float]:
    samples = model.sample(SAMPLES)
    some, scale = samples[: len(test)], train.std()
    # The training values take the samples' ranks, so that only dependence can give them away.
    ranks = [
        some[name].sample(frac=1, random_state=j).rank(method="first")
        for j, name in enumerate(some)
    ]
    fake = [np.sort(train[each.name])[each.sort_index().to_numpy(int) - 1] for each in ranks]
    auc = cross_val_score(
        HistGradientBoostingClassifier(random_state=0),
        np.vstack([test, np.transpose(fake)]),
        np.repeat([0, 1], len(test)),
        cv=StratifiedKFold(3, shuffle=True, random_state=0),
        scoring="roc_auc",
    )
    nearest = KDTree(train / scale).query
    near, honest = (np.median(nearest(each / scale)[0]) for each in (some, test))
    return {
        "detection AUC": auc.mean(),
        "distance to training rows / held-out rows'": near / honest,
        "worst Kolmogorov": max(ks_2samp(samples[c], train[c], method="asymp")[0] for c in train),
    }


def predictions(folder: Path | None) -> None:
    results = [
        means(path, [_predictions(path, *fitted(path, split)) for split in range(SPLITS)])
        for path in tables(folder)
    ]
    show("Predictions, and imputations of 10% of cells (RMSE in standard deviations)", results)


def _predictions(
    path: Path, model: cn.CopulaBayesianNetwork, train: pd.DataFrame, test: pd.DataFrame
) -> dict[str, float]:
    named = path.with_suffix(".target.txt")
    target = named.read_text().strip() if named.exists() else train.columns[-1]
    ours, others = model.predict(test, target), train.columns.drop(target)
    boosting = HistGradientBoostingRegressor(random_state=0).fit(train[others], train[target])
    removed = np.random.default_rng(0).random(test.shape) < 0.1
    gappy, imputer = test.mask(removed), IterativeImputer(random_state=0).fit(train)
    truth = test[target]

    def error(filled: object) -> float:
        scaled = ((np.asarray(filled, float) - test) / train.std()).to_numpy()
        return np.sqrt(np.mean(scaled[removed] ** 2))

    return {
        "R2": r2_score(truth, ours[target]),
        "boosting's": r2_score(truth, boosting.predict(test[others])),
        "90% covers": truth.between(ours["q0.05"], ours["q0.95"]).mean(),
        "impute": error(model.impute(gappy)),
        "IterativeImputer's": error(imputer.transform(gappy)),
    }
