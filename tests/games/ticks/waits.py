"""Every way to wait, each on a thread. It prints those that end early in game time, or wrongly."""

import asyncio
import multiprocessing
import queue
import select
import selectors
import socket
import subprocess
import threading
import time
from concurrent.futures import Future
from time import monotonic, sleep

from hitstop.game_agent import attach

attach()
import pygame  # noqa: E402

SECONDS = 0.7
quiet, _ = socket.socketpair()
jammed, __ = socket.socketpair()
listener = socket.create_server(("127.0.0.1", 0))
for each in (quiet, jammed, listener):
    each.settimeout(SECONDS)
lock, recursive = threading.Lock(), threading.RLock()
lock.acquire()
recursive.acquire()
child = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
semaphore = multiprocessing.get_context("fork").Semaphore(0)


def timer():
    thread = threading.Timer(SECONDS, int)
    thread.start()
    thread.join()


def selector(kind):
    with kind() as it:
        it.register(quiet, selectors.EVENT_READ)
        return it.select(SECONDS)


WAITS = {
    "sleep": (lambda: time.sleep(SECONDS), None),
    "sleep by name": (lambda: sleep(SECONDS), None),
    "Timer": (timer, None),
    "Lock": (lambda: lock.acquire(timeout=SECONDS), False),
    "RLock": (lambda: recursive.acquire(True, SECONDS), False),
    "Event": (lambda: threading.Event().wait(SECONDS), False),
    "Semaphore": (lambda: threading.Semaphore(0).acquire(timeout=SECONDS), False),
    "join": (lambda: threading.main_thread().join(SECONDS), None),
    "Queue": (lambda: queue.Queue().get(timeout=SECONDS), "Empty"),
    "SimpleQueue": (lambda: queue.SimpleQueue().get(timeout=SECONDS), "Empty"),
    "Future": (lambda: Future().result(SECONDS), "TimeoutError"),
    "asyncio": (lambda: asyncio.run(asyncio.sleep(SECONDS)), None),
    "select": (lambda: select.select([quiet], [], [], SECONDS), ([], [], [])),
    "SelectSelector": (lambda: selector(selectors.SelectSelector), []),
    "PollSelector": (lambda: selector(selectors.PollSelector), []),
    "DefaultSelector": (lambda: selector(selectors.DefaultSelector), []),
    "recv": (lambda: quiet.recv(1), "TimeoutError"),
    "accept": (listener.accept, "TimeoutError"),
    "sendall": (lambda: jammed.sendall(bytes(8_000_000)), "TimeoutError"),
    "subprocess": (lambda: child.wait(SECONDS), "TimeoutExpired"),
    "multiprocessing": (lambda: semaphore.acquire(timeout=SECONDS), False),
    "pygame.time.wait": (lambda: pygame.time.wait(700) > 600, True),
}
wrong, ready = {}, threading.Barrier(len(WAITS) + 2)


def run(name, wait, expected, least=SECONDS - 0.02):
    ready.wait()
    began = monotonic()
    try:
        result = wait()
    except Exception as error:
        result = type(error).__name__
    if result != expected or monotonic() - began < least:
        wrong[name] = result, monotonic() - began


def answer():
    began = monotonic()
    try:
        return late.recv(1)
    except TimeoutError:  # which is fair on a machine that is very slow
        return b"!" if monotonic() - began > SECONDS - 0.02 else None


late, sender = socket.socketpair()
late.settimeout(SECONDS)
threads = [threading.Thread(target=run, args=(name, *wait)) for name, wait in WAITS.items()]
threads.append(threading.Thread(target=run, args=("answered", answer, b"!", 0)))
for thread in threads:
    thread.start()
ready.wait()
sleep(0.05)
sender.send(b"!")  # @stop
for thread in threads:
    thread.join()
child.communicate()
print(wrong)
