import pytest

from ratelimit_lab.nginx import program
from ratelimit_lab.nginx.program import CHOICE, check_config, find_nginx
from tests.nginx.installed import needs_nginx


def test_nginx_is_found_in_a_system_folder_that_is_not_on_path(monkeypatch, tmp_path):
    (tmp_path / "nginx").symlink_to(needs_nginx())
    monkeypatch.delenv(CHOICE, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    monkeypatch.setattr(program, "SYSTEM_FOLDERS", [str(tmp_path)])
    assert find_nginx() == str(tmp_path / "nginx")


def test_without_nginx_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setenv(CHOICE, "none")
    with pytest.raises(FileNotFoundError, match="conda install"):
        check_config("")


def test_a_named_nginx_that_is_missing_is_not_replaced_by_another(monkeypatch, tmp_path):
    monkeypatch.setenv(CHOICE, str(tmp_path / "nginx"))
    with pytest.raises(FileNotFoundError, match=CHOICE):
        find_nginx()


def test_a_rejected_config_gets_nginxs_reason_and_its_line():
    needs_nginx()
    with pytest.raises(ValueError, match=r'config: invalid burst value "burst=0" in line 2$'):
        check_config("limit_req_zone $uri zone=z:1m rate=1r/s;\nlimit_req zone=z burst=0;")
