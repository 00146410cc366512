"""For tests that need the real nginx, which Debian keeps off an ordinary user's PATH."""

from ratelimit_lab.nginx.program import find_nginx
from tests.needs import missing


def needs_nginx():
    return find_nginx() or missing("needs nginx")
