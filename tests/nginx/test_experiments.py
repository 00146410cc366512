import pytest

from ratelimit_lab import NginxLimitReq, simulate
from ratelimit_lab.nginx.experiments import ask_nginx
from ratelimit_lab.nginx.program import CHOICE
from tests.nginx.installed import needs_nginx
from tools.record_nginx import experiments


def test_without_nginx_every_experiment_is_a_labelled_recording_that_agrees_with_the_model(monkeypatch):
    monkeypatch.setenv(CHOICE, "none")
    *bursts, apart, together = recordings = list(experiments())
    assert all("recording" in each.source and "apt install" in each.advice for each in recordings)
    for burst in bursts:
        model = simulate(burst.rule, burst.answers)
        assert model.allowed.equals(burst.answers.allowed)
        assert model.delay.tolist() == pytest.approx(burst.answers.delay.tolist(), abs=0.01)
    assert [(each.answers.status == 200).sum() for each in (apart, together)] == [10, 5]


def test_a_setting_that_was_never_recorded_is_not_made_up(monkeypatch):
    monkeypatch.setenv(CHOICE, "none")
    with pytest.raises(FileNotFoundError, match=r"Only the chapter's own settings.*conda install"):
        ask_nginx(NginxLimitReq("2r/s", burst=6), [0] * 10)


def test_with_nginx_the_answers_are_live():
    needs_nginx()
    experiment = ask_nginx(NginxLimitReq("1r/m"), [0, 0])
    assert experiment.source.startswith("real nginx")
    assert experiment.answers.status.tolist() == [200, 429]
