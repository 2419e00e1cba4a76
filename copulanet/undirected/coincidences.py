"""Allowing for chance meetings of rare values.

Two genes that are each seen in three cells of a thousand have a correlation of a third if they
share one. A Gaussian would put that ten deviations out, yet it befalls one such pair in a hundred.
"""

import numpy as np

from copulanet.arrays import Floats


def credit(x: Floats, y: Floats) -> Floats:
    """The share of a Gaussian's log likelihood ratio that the correlation of unit vectors earns.

    The sum of their products is taken to have a Poisson tail of the same skewness, as in Bennett's
    (1962) inequality. Symmetric columns get full credit.
    """
    skewness = np.vecdot(x * x, x) * np.vecdot(y * y, y) * x.shape[-1]
    u = np.maximum(skewness * np.vecdot(x, y), 1e-4, dtype=float)
    return 2 * ((1 + u) * np.log1p(u) - u) / u**2
