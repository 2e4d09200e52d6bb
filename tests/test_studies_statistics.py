"""The studies' statistics against SciPy and the krippendorff package, on seeded data."""

import random
from statistics import fmean

import krippendorff
import numpy
import pytest
from scipy import stats

from tieout.studies import statistics


@pytest.mark.parametrize(("hits", "total"), [(0, 1), (0, 30), (1, 3), (17, 30), (30, 30), (672, 1000)])
def test_wilson_agrees_with_scipy(hits, total):
    theirs = stats.binomtest(hits, total).proportion_ci(method="wilson")
    assert statistics.wilson(hits, total) == pytest.approx((hits / total, theirs.low, theirs.high))


def test_bootstrap_agrees_with_scipy_and_repeats():
    chance = random.Random(1)
    values = [chance.expovariate(1) for _ in range(40)]
    ours = statistics.bootstrap(values, fmean)
    theirs = stats.bootstrap([values], numpy.mean, method="percentile", rng=1).confidence_interval
    assert ours == pytest.approx((fmean(values), theirs.low, theirs.high), abs=0.02)
    assert statistics.bootstrap(values, fmean) == ours


def test_one_item_has_no_interval():
    assert statistics.bootstrap([3.0], fmean) is None
    assert statistics.paired_bootstrap([0], [1]) is None


def test_paired_bootstrap_agrees_with_scipy():
    chance = random.Random(2)
    before = [chance.gauss(0, 5) for _ in range(80)]
    after = [value + chance.gauss(0, 1) for value in before]
    ours = statistics.paired_bootstrap(before, after)
    theirs = stats.bootstrap(
        [before, after], lambda a, b, axis: (b - a).mean(axis), paired=True, method="percentile", rng=1
    )
    assert ours.interval[1:] == pytest.approx(tuple(theirs.confidence_interval), abs=0.015)
    assert 0.005 < ours.p < 0.5
    assert ours.p == pytest.approx(stats.ttest_rel(after, before).pvalue, abs=0.015)


def test_a_few_pairs_that_all_gain_are_not_significant():
    assert statistics.paired_bootstrap([0, 0, 0], [1, 1, 1]).p == stats.binomtest(3, 3).pvalue == 0.25
    assert statistics.paired_bootstrap([0] * 30, [1] * 30).p < 0.001
    assert statistics.paired_bootstrap([1, 0], [1, 0]).p == 1


def test_holm_keeps_the_order_of_the_tests():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize("seed", range(20))
def test_alpha_agrees_with_the_krippendorff_package_when_raters_abstain(seed):
    chance = random.Random(seed)
    raters = chance.randint(2, 6)
    truths = [chance.randrange(5) for _ in range(40)]
    units = [[chance.choice([truth, truth, chance.randrange(5), None]) for _ in range(raters)] for truth in truths]
    theirs = krippendorff.alpha(numpy.array(units, dtype=float).T, level_of_measurement="ordinal")
    assert statistics.ordinal_alpha([r for r in unit if r is not None] for unit in units) == pytest.approx(theirs)


@pytest.mark.parametrize("units", [[], [[1], [2]], [[2, 2], [2, 2, 2]]])
def test_alpha_is_undefined_without_variety(units):
    assert statistics.ordinal_alpha(units) is None


@pytest.mark.parametrize("seed", range(5))
def test_cramers_v_agrees_with_scipy(seed):
    chance = random.Random(seed)
    xs = [chance.randrange(4) for _ in range(200)]
    ys = [chance.choice([x % 3, chance.randrange(3)]) for x in xs]
    theirs = stats.contingency.association(stats.contingency.crosstab(xs, ys).count, method="cramer")
    assert statistics.cramers_v(xs, ys) == pytest.approx(theirs)


def test_permutation_within_one_user_agrees_with_fishers_exact_test():
    xs, ys = [0] * 12 + [1] * 12, [0] * 8 + [1] * 4 + [0] * 4 + [1] * 8
    exact = stats.fisher_exact([[8, 4], [4, 8]]).pvalue
    assert statistics.association_p(xs, ys, ["ana"] * 24) == pytest.approx(exact, abs=0.025)


def test_a_difference_between_users_is_no_association():
    users = ["ana"] * 20 + ["bo"] * 20
    work, protocol = ["plan"] * 20 + ["write"] * 20, ["ask"] * 20 + ["silent"] * 20
    assert statistics.cramers_v(work, protocol) == 1
    assert statistics.association_p(work, protocol, users) == 1
    assert statistics.association_p(work, protocol, ["ana"] * 40) < 0.001
