import tomllib

import pytest

from ratelimit_lab import AllOf, FixedWindow, NginxLimitReq, Rule, Shared, SlidingLog, TokenBucket, algorithms
from ratelimit_lab.production import rule_from_config
from ratelimit_lab.production.config import ALGORITHMS, read_policy

LOG = {"algorithm": "sliding_log", "limit": 3, "window": 60}


def test_every_algorithm_has_a_name():
    exported = {getattr(algorithms, name) for name in algorithms.__all__}
    assert set(ALGORITHMS.values()) == exported - {AllOf, Rule, Shared}


def test_rules_are_built_and_the_config_is_left_alone():
    nginx = {"algorithm": "nginx", "rate": "10r/s", "burst": 5, "nodelay": True}
    config = {"all_of": [nginx, LOG | {"shared": True}]}
    expected = AllOf(NginxLimitReq("10r/s", 5, nodelay=True), Shared(SlidingLog(3, 60)))
    assert rule_from_config(config) == rule_from_config(config) == expected


def test_a_users_rule_inherits_unless_it_names_an_algorithm():
    entries = read_policy(
        tomllib.loads("""
        [post]
        algorithm = "fixed_window"
        limit = 3
        window = 60
        dry_run = true
        users.ada = { limit = 30, dry_run = false }
        users.bob = { algorithm = "token_bucket", rate = 1, capacity = 2 }
        """)
    )
    assert entries == {
        ("post", None): (FixedWindow(3, 60), True),
        ("post", "ada"): (FixedWindow(30, 60), False),
        ("post", "bob"): (TokenBucket(1, 2), True),
    }


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, r"\[post\] algorithm must be one of fixed_window, "),
        (LOG | {"algorithm": ["gcra"]}, "algorithm must be one of"),
        (LOG | {"limt": 3}, "sliding_log has no setting 'limt'; it takes limit, window"),
        ({"algorithm": "gcra"}, "gcra needs rate and capacity"),
        (LOG | {"limit": "3"}, "limit must be a whole number"),
        (LOG | {"dry_run": "false"}, "dry_run must be true or false"),
        (LOG | {"users": {"ada": {"limit": 0}}}, r"\[post.users.ada\] limit must be"),
        (LOG | {"users": {"ada": 5}}, r"\[post.users.ada\] expected a table"),
        ({"all_of": []}, "all_of must be a list"),
        ({"all_of": [LOG], "limit": 3}, "cannot stand beside all_of"),
        ("3/minute", "expected a table"),
    ],
)
def test_an_error_names_its_place_and_cause(table, message):
    with pytest.raises((TypeError, ValueError), match=message):
        read_policy({"post": table})
