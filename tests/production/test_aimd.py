import pytest

from ratelimit_lab.production import AIMD


def test_it_adds_slowly_cuts_sharply_and_keeps_within_bounds():
    aimd = AIMD(least=10, most=100, increase=5)
    signals = [False, True, False, False, True, True, True]
    assert [aimd.update(overloaded) for overloaded in signals] == [100, 50, 55, 60, 30, 15, 10]


@pytest.mark.parametrize("bad", [{"least": 0}, {"most": 0.5}, {"increase": 0}, {"decrease": 1}, {"decrease": 0}])
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        AIMD(**{"least": 1, "most": 10} | bad)
