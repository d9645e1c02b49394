"""Processes that a test has not started itself, and so cannot wait for."""

import psutil

from .screen import eventually


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_for_ends(processes):
    eventually(lambda: not any(map(is_alive, processes)), f"{processes} have ended")
