"""Waits that game time cannot reach. Each ends when the user says so."""

import ctypes
import os
import sys
import threading

from hitstop.game_agent import attach

go_on, early_end, libc = threading.Event(), threading.Event(), ctypes.CDLL(None)
(first, end_first), (second, _) = os.pipe(), os.pipe()


def early():
    early_end.wait(600)  # @early


def native():
    libc.read(first, ctypes.create_string_buffer(1), 1)  # @native


def long():
    libc.read(second, ctypes.create_string_buffer(1), 1)  # @long


def ordinary():
    go_on.wait(600)


def start(work):
    (thread := threading.Thread(target=work, daemon=True)).start()
    stat = f"/proc/self/task/{thread.native_id}/stat"
    asleep = 0
    while asleep < 20:  # and not just waiting for the GIL
        libc.usleep(1000)
        with open(stat) as file:
            asleep = asleep + 1 if " S " in file.read() else 0


start(early)
attach()
for work in (native, long, ordinary):
    start(work)
go_on.set()  # @stop
sys.exit()
