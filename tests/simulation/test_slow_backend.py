import pytest

from ratelimit_lab.production import AIMD
from ratelimit_lab.simulation.slow_backend import DURATION, OFFERED, backend_summary, slow_backend


@pytest.mark.parametrize("limit", [0.5, 15, 50, 100, AIMD(1, 50)])
def test_every_request_has_one_outcome(limit):
    reviews = slow_backend(limit)
    assert (reviews.useful + reviews.late + reviews.refused == OFFERED).all()


def test_a_backlog_grows_by_what_is_admitted_less_what_is_served():
    # At 20/s into 10/s for 10 s, 100 are left waiting, and each takes a tenth of a second.
    reviews = slow_backend(20, slow_capacity=10).set_index("time")
    assert reviews.wait[24.5] == pytest.approx(10, abs=0.2)


def test_a_limit_fit_for_the_slow_spell_is_never_late():
    summary = backend_summary(slow_backend(15))
    assert summary["late"] == 0
    assert summary["useful"] == pytest.approx(15 * DURATION, abs=2)


def test_aimd_follows_the_backend_down_and_up():
    reviews = slow_backend(AIMD(2, 50, increase=2))
    assert 10 < reviews[reviews.time.between(25, 39)].limit.mean() < 17
    assert reviews.limit.iloc[-1] == 50
    best_fixed = max(backend_summary(slow_backend(limit))["useful"] for limit in range(5, 61, 5))
    assert backend_summary(reviews)["useful"] > 1.5 * best_fixed


def test_the_controller_passed_in_is_left_alone():
    aimd = AIMD(2, 50, increase=0.1)
    assert slow_backend(aimd).equals(slow_backend(aimd))
    assert aimd.limit == 50
