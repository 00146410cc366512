from concurrent.futures import ThreadPoolExecutor

import pytest

from ratelimit_lab.production import Policy


def log(limit, **more):
    return {"algorithm": "sliding_log", "limit": limit, "window": 60, **more}


def frozen(config):
    return Policy(config, clock=lambda: 0)


def passed(policy, user, action="post", tries=20):
    return sum(policy.try_acquire(user, action) for _ in range(tries))


def test_each_user_and_action_is_counted_apart():
    policy = frozen({"post": log(3, users={"newsdesk": {"limit": 10}}), "like": log(5)})
    assert [passed(policy, user) for user in ("ada", "bob", "newsdesk")] == [3, 3, 10]
    assert passed(policy, "newsdesk", "like") == 5
    assert {name: counts["refused"] for name, counts in policy.counts().items()} == {
        "post": 34,
        "post.users.newsdesk": 10,
        "like": 15,
    }


def test_a_numeric_user_is_the_one_that_the_config_names():
    policy = frozen({"post": log(3, users={"42": {"limit": 5}})})
    assert (passed(policy, 42), passed(policy, "42")) == (5, 0)


def test_an_unknown_action_is_an_error_not_a_free_pass():
    with pytest.raises(ValueError, match=r"no rule for the action 'psot'; there are rules for \['post'\]"):
        frozen({"post": log(3)}).decide("ada", "psot")


def test_an_update_keeps_spending_counters_and_limiters_already_handed_out():
    policy = frozen({"post": log(3)})
    held = policy.limiter("post")
    passed(policy, "ada")
    policy.update({"post": {"algorithm": "gcra", "rate": 1, "capacity": 5}})
    assert passed(policy, "ada") == 2
    assert held is policy.limiter("post")
    assert held.counts()["admitted"] == 5


def test_spending_follows_a_user_into_an_exception_and_out_again():
    policy = frozen({"post": log(3)})
    assert passed(policy, "ada") == 3
    policy.update({"post": log(3, users={"ada": {"limit": 10}})})
    assert passed(policy, "ada") == 7
    policy.update({"post": log(12)})
    assert passed(policy, "ada") == 2


def test_a_user_who_moves_leaves_the_shared_count_as_it_is():
    usual = {"all_of": [log(3), log(5, shared=True)]}
    policy = frozen({"post": usual | {"users": {"ada": log(10)}}})
    assert (passed(policy, "ada"), passed(policy, "bob")) == (10, 3)
    policy.update({"post": usual})
    assert (passed(policy, "ada"), passed(policy, "cy")) == (0, 2)


def test_a_bad_update_changes_nothing():
    policy = frozen({"post": log(3), "like": log(3)})
    with pytest.raises(ValueError, match=r"\[like\] limit"):
        policy.update({"post": log(10), "like": log(0)})
    assert passed(policy, "ada") == 3


def test_ending_a_dry_run_gives_no_fresh_burst():
    policy = frozen({"post": log(3, dry_run=True)})
    assert passed(policy, "ada") == 20
    policy.update({"post": log(3)})
    assert passed(policy, "ada") == 0


def test_threads_share_one_limit_and_lose_no_count():
    policy = frozen({"post": log(100)})
    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(lambda _: passed(policy, "ada", tries=500), range(8))) == 100
    assert policy.counts()["post"] == {"admitted": 100, "delayed": 0, "refused": 3900}
