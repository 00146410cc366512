import multiprocessing
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import pytest
from redis.crc import key_slot

from ratelimit_lab import SlidingCounter
from ratelimit_lab.simulation.sync import MemoryTotals, SyncedNode
from ratelimit_lab.stores.redis_totals import RedisTotals
from ratelimit_lab.stores.server import PROGRAMS, open_emulator, open_redis
from tests.needs import program

RULE = SlidingCounter(400, 600)
EPOCH = 1_800_000_000  # a window starts here
PROCESSES, WINDOWS, STEPS = 4, 5, 300


@pytest.fixture(scope="module")
def real():
    program(*PROGRAMS)
    with open_redis() as server:
        yield server


@pytest.fixture(params=["real", "emulator"])
def client(request):
    return (request.getfixturevalue("real") if request.param == "real" else open_emulator()).client


class BadNetwork:
    """Loses pushes, loses replies, and delivers old pushes again."""

    def __init__(self, store, dice):
        self.store, self.dice, self.sent, self.faults, self.mended = store, dice, [], Counter(), False

    def exchange(self, node, counts):
        fault = "none" if self.mended else self.dice.choice(["none", "push lost", "reply lost", "old push again"])
        self.faults[fault] += 1
        self.sent.append(counts)
        if fault == "push lost":
            raise TimeoutError
        totals = self.store.exchange(node, counts)
        if fault == "reply lost":
            raise TimeoutError
        if fault == "old push again":
            self.store.exchange(node, self.dice.choice(self.sent))
        return totals


def run_node(url, seed, together):
    dice, admitted, refused = random.Random(seed), Counter(), 0
    with open_redis(url) as server:
        network = BadNetwork(RedisTotals(RULE, server.client, "processes"), dice)
        node = SyncedNode(RULE, network)
        for window in range(WINDOWS):
            together.wait(60)
            for step in range(STEPS):
                now, cost = EPOCH + RULE.window * (window + step / STEPS), dice.randint(1, 3)
                if node.allow(now, cost):
                    admitted[window] += cost
                else:
                    refused += 1
                if step % 10 == 5 and step < STEPS - 50:  # each window ends with counts still unsent
                    with suppress(TimeoutError):
                        node.sync(now)
        network.mended = True
        node.sync(now)
        together.wait(60)
        node.sync(now)
    return admitted, refused, network.faults, node.view(round(now * 1e6))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_no_increment_is_lost_or_counted_twice_between_processes(real):
    forking = multiprocessing.get_context("fork")
    with forking.Manager() as manager, ProcessPoolExecutor(PROCESSES, forking) as pool:
        together = manager.Barrier(PROCESSES)
        jobs = [pool.submit(run_node, real.url, seed, together) for seed in range(PROCESSES)]
        admitted, refused, faults, views = zip(*(job.result(120) for job in jobs))
    store, admitted = RedisTotals(RULE, real.client, "processes"), sum(admitted, Counter())
    ends = [(EPOCH + RULE.window * (window + 1)) * 10**6 for window in range(WINDOWS)]
    assert [int(real.client.hget(store.name(end), "total") or 0) for end in ends] == [
        admitted[w] for w in range(WINDOWS)
    ]
    assert set(views) == {(ends[-1], admitted[WINDOWS - 2], admitted[WINDOWS - 1])}
    assert admitted.total() > RULE.limit and all(refused) and all(len(seen) == 4 for seen in faults)


def test_it_answers_as_the_memory_store_does(client):
    dice, memory, store = random.Random(0), MemoryTotals(), RedisTotals(RULE, client, "twin")
    for _ in range(200):
        node, window = dice.choice(["a", "b", "total"]), dice.randrange(8)
        counts = {each: dice.randrange(10 ** dice.randrange(16)) for each in (window, window + 1)}
        assert store.exchange(node, counts) == memory.exchange(node, counts)


def test_every_key_expires_and_an_idle_node_makes_none(client):
    store = RedisTotals(RULE, client, "ttl")
    store.exchange("a", {1: 0, 2: 3})
    assert not client.exists(store.name(1))
    assert 1_100_000 < client.pttl(store.name(2)) <= 1_201_000


def test_the_nodes_refill_a_store_that_lost_everything(client):
    store = RedisTotals(RULE, client, "restart")
    nodes = [SyncedNode(RULE, store) for _ in range(2)]
    for node in nodes:
        node.allow(EPOCH, 7)
        node.sync(EPOCH)
    end = (EPOCH + RULE.window) * 10**6
    assert client.delete(store.name(end))
    client.script_flush()
    for node in nodes * 2:
        node.sync(EPOCH + 1)
    assert [node.view(end - 1) for node in nodes] == [(end, 0, 14)] * 2


@pytest.mark.parametrize("key", ["", "}", "{}", "a}:1", "限流 *"])
def test_any_key_keeps_its_windows_in_one_cluster_slot(key):
    store = RedisTotals(RULE, open_emulator().client, key)
    assert len({key_slot(store.name(window).encode()) for window in range(20)}) == 1


def test_keys_and_rules_do_not_share_counts(client):
    settings = [(RULE, "x"), (RULE, "y"), (SlidingCounter(401, 600), "x"), (SlidingCounter(400, 300), "x")]
    assert [RedisTotals(rule, client, key).exchange(str(n), {1: 1}) for n, (rule, key) in enumerate(settings)] == [
        [1]
    ] * 4


@pytest.mark.parametrize(
    ("rule", "key", "name"), [(5, "k", "rule"), (SlidingCounter(2**60, 1), "k", "limit"), (RULE, 5, "key")]
)
def test_bad_settings_are_named(rule, key, name):
    with pytest.raises((TypeError, ValueError), match=name):
        RedisTotals(rule, open_emulator().client, key)
