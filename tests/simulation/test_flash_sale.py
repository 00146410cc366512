import pandas as pd
import pytest

from ratelimit_lab import AllOf, FixedWindow, Shared, SlidingLog, TokenBucket
from ratelimit_lab.simulation.flash_sale import flash_sale, sale_summary

DOOR = Shared(SlidingLog(20, 1))
EACH = TokenBucket(1, 1, per=5)


@pytest.mark.parametrize("rule", [None, EACH, AllOf(DOOR), AllOf(EACH, DOOR)], ids=repr)
def test_the_stock_sells_out_exactly_and_a_person_buys_once(rule):
    requests = flash_sale(rule, stock=60)
    sales = requests[requests.allowed]
    assert len(sales) == 60
    assert requests.allowed.iloc[-1]
    assert sales[~sales.bot].buyer.is_unique
    assert requests.time.is_monotonic_increasing


@pytest.mark.parametrize("seed", range(5))
def test_the_door_guards_the_checkout_and_the_address_limit_guards_the_people(seed):
    door, each, both, disguised = (
        sale_summary(flash_sale(rule, addresses=addresses, seed=seed))
        for rule, addresses in [(AllOf(DOOR), 1), (EACH, 1), (AllOf(EACH, DOOR), 1), (AllOf(EACH, DOOR), 50)]
    )
    assert door["most orders in a second"] == both["most orders in a second"] == 20 < each["most orders in a second"]
    assert door["sold to bots"] > 60 and disguised["sold to bots"] > 60
    assert each["sold to people"] >= 80 and both["sold to people"] >= 80


def test_a_bot_gets_one_allowance_for_each_address():
    requests = flash_sale(FixedWindow(1, 1000), people=0, bots=3, addresses=7)
    assert sale_summary(requests)["sold to bots"] == 21


def test_the_peak_counts_a_half_open_second():
    requests = pd.DataFrame({"time": [0, 0.5, 1, 1.25, 1.3], "bot": False, "allowed": [True] * 4 + [False]})
    assert sale_summary(requests)["most orders in a second"] == 3


def test_a_sale_that_nobody_comes_to():
    assert set(sale_summary(flash_sale(people=0, bots=0)).values()) == {0}


@pytest.mark.parametrize("bad", [{"stock": 0}, {"bots": -1}, {"addresses": 0}, {"duration": 0}])
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        flash_sale(**bad)
