"""Processes that a test has not started itself, and so cannot wait for."""

import sys

import psutil

from .screen import eventually


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_for_ends(processes):
    eventually(lambda: not any(map(is_alive, processes)), f"{processes} have ended")


def python_of(started):
    """The process that runs its code. On Windows a venv's python.exe starts another, and so may the agent."""
    process = psutil.Process(started.pid)
    while sys.platform == "win32":
        same = [each for each in process.children() if each.cmdline()[1:] == process.cmdline()[1:]]
        if not same:
            break
        [process] = same
    return process
