"""Things that a fresh machine lacks. A test skips without them, except in CI, which installs them."""

import importlib.util
import os
import shutil

import pytest


def lacking(what):
    if os.environ.get("HITSTOP_NO_SKIPS"):
        pytest.fail(f"{what} is missing, and this run allows no skip")
    pytest.skip(f"needs {what}")


def need_program(name):
    return shutil.which(name) or lacking(f"the program {name}")


def need_module(name):
    if not importlib.util.find_spec(name):
        lacking(f"the package {name}")
