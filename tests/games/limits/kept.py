"""Errors that something keeps, or cleans up after."""

import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor


class ForeignLoop(asyncio.AbstractEventLoop):
    """Like uvloop's, it is no BaseEventLoop."""

    def __init__(self):
        self.ready = []

    def create_task(self, coroutine):
        return asyncio.Task(coroutine, loop=self)

    def call_soon(self, callback, *arguments, context=None):
        self.ready.append((callback, arguments))

    def call_exception_handler(self, context):
        print("heard", context["exception"])

    def get_debug(self):
        return False

    def call_later(self, *_):
        pass


def fail():
    raise ValueError("boom")  # @raise


async def failing():
    fail()


async def in_a_thread():
    try:
        await asyncio.to_thread(lambda: {}["key"])
    except KeyError:
        pass


def with_finally():
    hp = 1
    try:
        fail()
    finally:
        hp = 0


def with_except():
    try:
        fail()
    except ValueError:
        print("tidy")
        raise


def with_nothing():
    try:
        fail()
    except KeyError:
        raise
    try:
        pass
    finally:
        pass


asyncio.run(in_a_thread())
with ThreadPoolExecutor() as pool:
    pool.submit(fail)
    pool.submit(fail)
loop = ForeignLoop()
asyncio._set_running_loop(loop)
loop.create_task(failing())
while loop.ready:
    asyncio.Handle(*loop.ready.pop(), loop)._run()
for work in (with_finally, with_except, with_nothing):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
sys.exit()
