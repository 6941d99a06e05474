import math

import numpy as np
import pytest

from grader import expect_frequency


def fails(*args, **kwargs):
    try:
        expect_frequency(*args, **kwargs)
    except AssertionError:
        return True
    return False


@pytest.mark.parametrize(("trials", "chance"), [(40, 0.5), (400, 0.1), (8, 0.975), (900, 1 / 3)])
@pytest.mark.parametrize("rate", [1e-9, 1e-3])
def test_a_right_draw_fails_less_often_than_stated_but_not_far_less(trials, chance, rate):
    exact = sum(
        math.comb(trials, count) * chance**count * (1 - chance) ** (trials - count)
        for count in range(trials + 1)
        if fails(count, trials, chance, false_failures=rate)
    )
    assert rate / 1000 < exact < rate


def test_the_rate_holds_for_all_counts_together():
    lowest = min(count for count in range(200) if not fails(count, 400, 0.5))
    assert not fails([lowest] * 1000, 400, 0.5)
    assert not fails([lowest - 1] * 1000, 400, 0.5)
    assert fails([lowest - 1], 400, 0.5)


def test_the_message_names_the_least_likely_count():
    with pytest.raises(AssertionError, match="Row 2 came up 0 times in 300, instead of about 100"):
        expect_frequency([150, 150, 0], 300, 1 / 3, what="row {}")


def test_an_impossible_event_fails_at_once():
    assert fails([1, 4], 5, np.array([0.0, 1.0]))
    assert not fails([0, 5], 5, np.array([0.0, 1.0]))


@pytest.mark.parametrize("arguments", [(10, 20, 0.5), (101, 100, 0.5), (50, 100, 50)])
def test_a_check_that_cannot_fail_or_makes_no_sense_is_the_authors_fault(arguments):
    with pytest.raises(ValueError, match=r"Draw more often|between 0 and"):
        expect_frequency(*arguments)
