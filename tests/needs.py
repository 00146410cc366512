"""Tests that need a program from outside Python."""

import os
import shutil

import pytest


def program(*names):
    """The path of the first of `names` on PATH. Without one the test skips, except in CI, where it fails."""
    for name in names:
        if path := shutil.which(name):
            return path
    missing(f"needs {' or '.join(names)} on PATH")


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
