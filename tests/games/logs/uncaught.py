"""Fails in the place that its argument names."""
import _thread
import asyncio
import contextlib
import ctypes
import sys
import threading


def fail(*_):
    secret = 42
    try:
        {secret: 1}["key"]
    except KeyError as error:
        raise ValueError("boom") from error  # @raise


async def failing():
    fail()


def main():
    sys.excepthook = lambda *_: print("the game's hook")
    fail()


def thread():
    worker = threading.Thread(target=fail)
    threading.excepthook = lambda _: print("the game's hook")
    worker.start()
    worker.join()


def bare_thread():
    heard = threading.Event()
    sys.unraisablehook = lambda _: heard.set()
    _thread.start_new_thread(fail, ())
    heard.wait()


def c_callback():
    ctypes.CFUNCTYPE(None)(fail)()


def finalizer():
    type("Doomed", (), {"__del__": fail})()


def tk_callback():
    import tkinter

    root = tkinter.Tcl()
    root.after(0, fail)
    root.update()


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


async def dropped_task():
    asyncio.create_task(failing())  # noqa: RUF006
    await settle()


async def kept_task():
    global kept
    kept = asyncio.create_task(failing())
    await settle()


async def kept_task_in_an_endless_game():
    await kept_task()
    await asyncio.Event().wait()


async def awaited_task():
    await asyncio.create_task(failing())


async def task_group():
    async with asyncio.TaskGroup() as group:
        group.create_task(failing())


async def loop_callback():
    asyncio.get_running_loop().call_soon(fail)
    await settle()


async def handled_task():
    task = asyncio.create_task(failing())
    await settle()
    with contextlib.suppress(ValueError):
        await task


def exits():
    worker = threading.Thread(target=sys.exit)
    worker.start()
    worker.join()
    sys.exit(3)


if coroutine := globals()[sys.argv[1]]():
    asyncio.run(coroutine)
print("went on")
