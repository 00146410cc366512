import pytest
from playwright.sync_api import expect

from ratelimit_lab.launch import course_folder
from tests.needs import program
from tools.jupyterlab import BROWSERS, jupyterlab

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def lab():
    program(*BROWSERS)
    with jupyterlab(course_folder()) as running:
        yield running
