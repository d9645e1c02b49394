import asyncio


def fall(depth):
    if depth:
        fall(depth - 1)  # @recurse
    return depth  # @unwound


def waves():
    count = 0  # @start
    yield count  # @yield
    count += 1  # @resumed
    yield count  # @yield_again


async def spawn():
    await asyncio.sleep(0)  # @await
    return "boss"  # @awake


async def other():
    print("other task")


async def level():
    await asyncio.gather(spawn(), other())


fall(3)
for wave in waves():  # @consumer
    print(wave)  # @consumed
asyncio.run(level())
