import asyncio
import contextlib
import json


def find(key):
    return {}[key]  # @missing


def outer(key):
    try:
        return find(key)
    finally:
        pass


def numbers():
    yield 1
    yield from iter([2])
    return 3


class Countdown:
    def __iter__(self):
        return self

    def __next__(self):
        raise StopIteration  # @next


async def stream():
    await asyncio.sleep(0)
    yield 1


async def play():
    async for _ in stream():
        pass
    sleeper = asyncio.create_task(asyncio.sleep(99))
    await asyncio.sleep(0)
    sleeper.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await sleeper


for _ in numbers():
    pass
for _ in Countdown():
    pass
next(numbers())
asyncio.run(play())
for key in "ab":
    with contextlib.suppress(KeyError):
        outer(key)  # @call
with contextlib.suppress(ValueError):
    json.loads("{")  # @library
raise SystemExit
