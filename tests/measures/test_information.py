from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import copulanet as cn
from benchmarks.entropy import openturns_entropy
from copulanet.copulas.correlation import kendall_taus
from copulanet.measures.entropy import choose_entropy
from copulanet.measures.information import CorrectedInformation, Information
from copulanet.measures.null import gaussian_null
from copulanet.measures.requests import PAD, answer_here, request_keys
from copulanet.tables.columns import rank_table
from tests.oracles import COLUMN_KINDS, gaussian_information, untidy_table

COPULAS = ["bernstein", "gaussian"]
CORRELATION = np.array([[1, 0.3, 0.6], [0.3, 1, -0.4], [0.6, -0.4, 1]])
NORMAL = stats.multivariate_normal(cov=CORRELATION).rvs(50_000, random_state=0)


def information_of(data, copula):
    table = rank_table(data)
    answer = answer_here(table)
    return Information(table, choose_entropy(copula, None, table, answer), answer)


def test_gaussian_information_has_its_closed_form_whatever_the_margins():
    plain, given = (gaussian_information(CORRELATION, 0, 1, *z) for z in ([], [2]))
    data, options = np.exp(NORMAL), {"copula": "gaussian"}
    assert cn.mutual_information(data, 0, 1, **options) == pytest.approx(plain, abs=0.005)
    assert cn.mutual_information(data, 0, 1, [2], **options) == pytest.approx(given, abs=0.01)
    three_point = cn.three_point_information(data, 0, 1, 2, **options)
    assert three_point == pytest.approx(plain - given, abs=0.01)


def test_bernstein_information_approaches_the_gaussian_value():
    expected = gaussian_information(CORRELATION, 0, 2)
    assert cn.mutual_information(NORMAL, 0, 2) == pytest.approx(expected, abs=0.01)


def test_the_entropies_of_one_information_share_the_order_of_the_largest_set():
    values = NORMAL[:960]  # The MISE order of three columns is 8, and of two, 10.
    xy, xz, yz, xyz = (openturns_entropy(values[:, s], 8) for s in ([0, 1], [0, 2], [1, 2], ...))
    assert cn.mutual_information(values, 0, 1, [2]) == pytest.approx(xz + yz - xyz, abs=1e-6)
    three_point = cn.three_point_information(values, 0, 1, 2)
    assert three_point == pytest.approx(xyz - xy - xz - yz, abs=1e-6)


@pytest.mark.parametrize("copula", COPULAS)
def test_three_point_information_is_symmetric(copula):
    frame, names = untidy_table(), ["c", "rounded", "gappy"]
    values = [cn.three_point_information(frame, *p, copula=copula) for p in permutations(names)]
    assert values == pytest.approx([values[0]] * 6)


def test_only_the_bernstein_copula_sees_a_parabola():
    x, noise = np.random.default_rng(0).normal(size=(2, 3000))
    data = {"x": x, "y": x**2 + noise / 2}
    assert cn.mutual_information(data, "x", "y") > 0.3
    assert cn.mutual_information(data, "x", "y", copula="gaussian") < 0.005


def test_every_entropy_of_an_information_uses_the_rows_that_are_complete_for_it():
    frame = untidy_table()
    question = "a", "gappy", ["b", "c"]
    expected = cn.mutual_information(frame.dropna(), *question)
    assert cn.mutual_information(frame, *question) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("copula", COPULAS)
@pytest.mark.parametrize("width", [2, 3, 4])
def test_an_answer_does_not_depend_on_its_batch(copula, width):
    frame = untidy_table(categories=copula == "bernstein")
    corrected = CorrectedInformation(information_of(frame, copula))
    questions = np.random.default_rng(0).permutation(list(permutations(range(7), width)))[:40]
    for ask in [corrected.mutual, corrected.three_point][: width - 1]:
        assert ask(questions).tolist() == [ask(question[None]).item() for question in questions]


def test_alpha_is_the_constant_correction_of_the_thesis():
    information, question = information_of(NORMAL[:500], "bernstein"), np.array([[0, 1, 2]])
    corrected = CorrectedInformation(information, alpha=0.25)
    before, after = information.before_and_after(question)
    assert corrected.mutual(question) == pytest.approx(after - 0.25)
    assert corrected.three_point(question) == pytest.approx(before - after + 0.25)


@pytest.mark.parametrize(
    ("copula", "kind", "given"),
    [("bernstein", kind, given) for kind in COLUMN_KINDS for given in (0, 1)]
    + [("gaussian", kind, 0) for kind in COLUMN_KINDS if kind != "categorical"],
)
def test_the_moments_under_independence_are_those_of_a_simulation(copula, kind, given):
    data = pd.DataFrame(COLUMN_KINDS[kind](np.random.default_rng(0).normal(size=(3000, 61))))
    information = information_of(data, copula)
    questions = np.array([(*pair, 60)[: 2 + given] for pair in combinations(range(60), 2)])
    null = information.entropy.null(information.table, questions, given)
    values = information.mutual(questions)
    ratios = np.array([values.mean() / null.mean.mean(), values.std() / null.deviation.mean()])
    assert (ratios < 1.15).all()
    # The closed form takes cells to be filled. Three columns of zeros leave most of them empty.
    assert (ratios > 0.85).all() or (kind, given) == ("90% zeros", 1)


@pytest.mark.parametrize("kind", ["continuous", "five levels", "90% zeros"])
def test_the_far_tail_of_gaussian_information_holds_at_few_rows(kind):
    data = COLUMN_KINDS[kind](np.random.default_rng(0).normal(size=(200, 300)))
    table, pairs = rank_table(data), np.transpose(np.triu_indices(300, 1))
    r = np.sin(np.pi / 2 * kendall_taus(table.levels, pairs))
    limit = gaussian_null(table, pairs, np.full(len(pairs), 200)).upper_quantile(1e-4)
    assert np.mean(-np.log1p(-(r**2)) / 2 > limit) < 3e-4


def test_keys_tell_requests_apart_and_ignore_padding():
    requests = np.array(list(permutations(range(40), 3)))
    assert len(set(request_keys(requests).tolist())) == len(requests)
    padded = np.pad(requests, [(0, 0), (0, 2)], constant_values=PAD)
    assert (request_keys(padded) == request_keys(requests)).all()


@pytest.mark.parametrize("copula", COPULAS)
def test_questions_of_several_lengths_take_one_round_and_have_their_own_answers(copula):
    plain, asked = information_of(np.random.default_rng(0).random((300, 4)), copula), []

    def noting(quantity, requests):
        asked.append(set(request_keys(requests).tolist()))
        return plain.answer(quantity, requests)

    questions = [(0, 1, 2, 3), (1, 2), (3, 0, 1), (0, 3)]
    found = Information(plain.table, plain.entropy, noting).mutual_ragged(questions)
    assert found.tolist() == [plain.mutual(np.array([each])).item() for each in questions]
    assert asked[0] == set().union(*asked)
