import pytest

from ratelimit_lab.launch import course_folder
from tests.needs import program
from tools.jupyterlab import BROWSERS, jupyterlab


@pytest.fixture(scope="module")
def lab():
    program(*BROWSERS)
    with jupyterlab(course_folder()) as running:
        yield running
