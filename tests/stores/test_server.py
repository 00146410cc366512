import gc
import os
from pathlib import Path

import pytest

from ratelimit_lab.stores.server import PROGRAMS, open_redis
from tests.needs import program
from tests.stores.servers import TcpRedis


def test_a_private_server_has_no_port_and_leaves_nothing_behind():
    program(*PROGRAMS)
    with open_redis() as server:
        settings = server.client.config_get("*")
        folder = Path(settings["unixsocket"]).parent
        assert settings["port"] == "0" and folder.stat().st_mode & 0o777 == 0o700 and "private" in server.label
        pid = server.client.info("server")["process_id"]
    assert not folder.exists()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_private_server_lives_as_long_as_its_client():
    program(*PROGRAMS)
    client = open_redis().client
    gc.collect()
    socket = Path(client.config_get("unixsocket")["unixsocket"])
    del client
    gc.collect()
    assert not socket.exists()


@pytest.mark.parametrize("name", ["a b%20#?é", "long" * 40])
def test_any_temporary_folder_will_do(monkeypatch, tmp_path_factory, name):
    program(*PROGRAMS)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp(name)))
    with open_redis() as server:
        assert server.client.ping()


def test_valkey_will_do(monkeypatch, tmp_path):
    (tmp_path / "valkey-server").symlink_to(program(*PROGRAMS))
    monkeypatch.setenv("PATH", str(tmp_path))
    with open_redis() as server:
        assert "valkey-server" in server.label and server.client.ping()


def test_with_no_server_installed_it_is_a_labelled_emulator(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with open_redis() as one, open_redis() as other:
        assert one.url is None and "emulator" in one.label
        assert one.client.eval("return redis.call('INCR', KEYS[1])", 1, "n") == 1 and other.client.keys() == []


def test_a_named_server_is_left_as_it_was_and_its_password_is_not_shown():
    with TcpRedis() as theirs:
        theirs.client.set("precious", "data")
        with open_redis(theirs.url) as server:
            assert theirs.password not in repr(server) + server.label
        assert theirs.client.get("precious") == "data"
        with pytest.raises(ConnectionError, match=r"cannot use the Redis at 127\.0\.0\.1") as raised:
            open_redis(theirs.url.replace(theirs.password, "mistyped"))
        assert "mistyped" not in str(raised.value)


@pytest.mark.parametrize("url", ["", "redis://", "unix://", "example.invalid:6379", "http://example.invalid", 6379])
def test_a_url_that_names_no_server_is_refused_before_connecting(monkeypatch, url):
    monkeypatch.setattr("ratelimit_lab.stores.server._connect", lambda url: pytest.fail("it tried to connect"))
    with pytest.raises(ValueError, match="url must be"):
        open_redis(url)
