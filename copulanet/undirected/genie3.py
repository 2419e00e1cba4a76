"""GENIE3 (Huynh-Thu et al. 2010): a random forest for each target."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from copulanet.arrays import Floats
from copulanet.tables.ranks import RankedTable
from copulanet.undirected.regressions import Regression, without


@dataclass(frozen=True)
class Forest(Regression):
    """Weighs a source by the share of the target's variance that splits on it remove."""

    trees: int

    def seconds(self, rows: int, sources: int) -> float:
        return self.trees * (1e-4 + 2e-8 * rows * np.log(rows) * np.sqrt(sources))

    def regress(self, table: RankedTable, sources: int, target: int) -> Floats:
        x = without(table.levels[:sources].astype(np.float32), target).T
        y = table.levels[target] - table.levels[target].mean()
        y /= y.std()
        rng = np.random.RandomState([table.seed, target])
        # A forest object would spend longer on cloning, checking and seeding than on small trees.
        tree = DecisionTreeRegressor(max_features="sqrt", random_state=rng)
        importances = np.zeros(x.shape[1])
        with config_context(skip_parameter_validation=True):
            for _ in range(self.trees):
                draws = np.bincount(rng.randint(table.rows, size=table.rows), minlength=table.rows)
                tree.fit(x, y, sample_weight=draws.astype(float), check_input=False)
                importances += tree.tree_.compute_feature_importances(normalize=False)
        return importances / self.trees
