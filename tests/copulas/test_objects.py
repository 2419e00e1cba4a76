import numpy as np
import openturns as ot
import pytest
from scipy import integrate, stats

from benchmarks.entropy import openturns_copula
from copulanet import BernsteinCopula, DirichletCopula, GaussianCopula, InputError, StudentCopula

CORRELATION = np.array([[1, 0.6, -0.3], [0.6, 1, 0.2], [-0.3, 0.2, 1]])
ALPHA = [1.5, 2, 0.8, 3]
NORMAL = stats.multivariate_normal(cov=CORRELATION).rvs(600, random_state=0)
POINTS = np.random.default_rng(1).uniform(0.02, 0.98, (50, 3))
COPULAS = {
    "gaussian": lambda: GaussianCopula(CORRELATION),
    "student": lambda: StudentCopula(CORRELATION, 4),
    "dirichlet": lambda: DirichletCopula(ALPHA),
    "bernstein": lambda: BernsteinCopula.fit(NORMAL, degree=7),
}


@pytest.fixture(params=COPULAS)
def copula(request):
    return COPULAS[request.param]()


def test_the_gaussian_density_matches_openturns():
    expected = ot.NormalCopula(ot.CorrelationMatrix(CORRELATION)).computePDF(POINTS)
    assert GaussianCopula(CORRELATION).density(POINTS) == pytest.approx(np.ravel(expected))


@pytest.mark.parametrize("df", [1, 4.5, 60])
def test_the_student_density_matches_scipy(df):
    t = stats.t.ppf(POINTS, df)
    joint = stats.multivariate_t(shape=CORRELATION, df=df).logpdf(t)
    expected = joint - stats.t.logpdf(t, df).sum(axis=1)
    assert StudentCopula(CORRELATION, df).log_density(POINTS) == pytest.approx(expected)


def test_the_dirichlet_density_matches_openturns_inside_and_outside_its_support():
    law, margins = ot.Dirichlet(ALPHA), stats.beta(ALPHA[:3], sum(ALPHA) - np.array(ALPHA[:3]))
    shares = margins.ppf(POINTS)
    expected = np.ravel(law.computePDF(shares)) / margins.pdf(shares).prod(axis=1)
    assert 0 < np.count_nonzero(expected) < len(POINTS)
    assert DirichletCopula(ALPHA).density(POINTS) == pytest.approx(expected)


def test_the_bernstein_density_and_distribution_function_match_openturns():
    copula, peer = BernsteinCopula.fit(NORMAL, 10), openturns_copula(ot.Sample(NORMAL).rank(), 10)
    assert copula.density(POINTS) == pytest.approx(np.ravel(peer.computePDF(POINTS)))
    assert copula.cdf(POINTS) == pytest.approx(np.ravel(peer.computeCDF(POINTS)))


@pytest.mark.parametrize(
    "values", [NORMAL, NORMAL.round(), NORMAL[:5]], ids=["plain", "tied", "few"]
)
def test_bernstein_margins_are_uniform_where_the_degree_does_not_divide_the_rows(values):
    copula = BernsteinCopula.fit(values, degree=7)
    for j in range(3):
        assert copula.cdf(np.where(np.arange(3) == j, POINTS, 1)) == pytest.approx(POINTS[:, j])


def test_the_conditional_distribution_is_the_integral_of_the_density(copula):
    def mass(end):
        return integrate.quad(lambda u: copula.density([0.3, 0.45, u])[0], 0, end, limit=200)[0]

    assert copula.conditional_cdf(0.4, [0.3, 0.45]) == pytest.approx(mass(0.4) / mass(1), abs=1e-6)


@pytest.mark.parametrize("known", [0, 1, 2])
def test_the_conditional_quantile_inverts_the_conditional_distribution(copula, known):
    given, p = POINTS[:, :known] / 2, POINTS[:, 2]
    assert copula.conditional_cdf(copula.conditional_quantile(p, given), given) == pytest.approx(p)


def test_samples_have_uniform_margins_and_follow_their_seed(copula):
    sample = copula.sample(2000, random_state=0)
    assert stats.kstest(sample, "uniform").pvalue.min() > 0.001
    assert (copula.sample(5, random_state=1) == copula.sample(5, random_state=1)).all()


def test_conditional_gaussian_samples_follow_the_regression():
    sample = GaussianCopula(CORRELATION).sample(20_000, [stats.norm.cdf(1)], random_state=0)
    z, slopes = stats.norm.ppf(sample), CORRELATION[0]
    assert z.mean(axis=0) == pytest.approx(slopes, abs=0.02)
    assert np.cov(z.T) == pytest.approx(CORRELATION - np.outer(slopes, slopes), abs=0.03)


def test_dirichlet_samples_have_the_concordance_of_numpy_s():
    shares = np.random.default_rng(0).dirichlet(ALPHA, 20_000)[:, :3]
    rho = stats.spearmanr(DirichletCopula(ALPHA).sample(20_000, random_state=1)).statistic
    assert rho == pytest.approx(stats.spearmanr(shares).statistic, abs=0.03)


def test_fitting_recovers_the_parameters_whatever_the_margins():
    values = stats.multivariate_t(shape=CORRELATION, df=4).rvs(10_000, random_state=0) ** 3
    student = StudentCopula.fit(values)
    assert student.df == pytest.approx(4, abs=0.5)
    assert student.correlation == pytest.approx(CORRELATION, abs=0.03)
    assert GaussianCopula.fit(values).correlation == pytest.approx(CORRELATION, abs=0.03)


def test_fitting_leaves_out_rows_with_gaps():
    gappy = np.vstack([NORMAL, [[np.nan, 9, -9]] * 50])
    assert (GaussianCopula.fit(gappy).correlation == GaussianCopula.fit(NORMAL).correlation).all()


def test_closed_forms_of_concordance():
    pair = [[1, 0.5], [0.5, 1]]
    assert GaussianCopula(pair).kendall_tau()[0, 1] == pytest.approx(1 / 3)
    assert GaussianCopula(pair).spearman_rho()[0, 1] == pytest.approx(0.4826, abs=1e-4)
    assert GaussianCopula(pair).tail_dependence()[0, 1] == 0
    student = StudentCopula(pair, 4)
    limit = 2 * student.conditional_cdf(1e-12, [1e-12])  # By l'Hôpital's rule on C(u, u) / u.
    assert student.tail_dependence()[0, 1] == pytest.approx(limit[0], abs=1e-3)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: GaussianCopula([[1, 1.2], [1.2, 1]]), "positive definite"),
        (lambda: GaussianCopula([[1, 0.2], [0.5, 1]]), "correlation matrix"),
        (lambda: GaussianCopula([[2, 0], [0, 2]]), "1 on its diagonal"),
        (lambda: StudentCopula(CORRELATION, 0), "degrees of freedom"),
        (lambda: DirichletCopula([1, -1, 1]), "positive"),
        (lambda: GaussianCopula.fit({"x": [1, 2, 3], "kind": list("aba")}), '"kind"'),
        (lambda: BernsteinCopula.fit(NORMAL[:, :1]), "2 columns"),
    ],
)
def test_faulty_parameters_are_refused(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_faulty_points_are_refused(copula):
    with pytest.raises(InputError, match="from 0 to 1"):
        copula.density([0.5, 0.5, 1.5])
    with pytest.raises(InputError, match="3 values, not 2"):
        copula.density([0.5, 0.5])
    with pytest.raises(InputError, match="At most 2"):
        copula.conditional_cdf(0.5, [0.5, 0.5, 0.5])
    with pytest.raises(InputError, match="At most 2"):
        copula.sample(3, given=[0.5] * 4)
    with pytest.raises(InputError, match="from 0 to 1"):
        copula.sample(3, given=[7])
