import asyncio
import os
import signal


async def main():
    calls, loop, done = [], asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGUSR1, signal.SIGTERM):
        loop.add_signal_handler(number, calls.append, number.name)
    loop.add_signal_handler(signal.SIGUSR2, done.set)
    while len(calls) < 2:  # @stop
        await asyncio.sleep(0.01)
    os.kill(os.getpid(), signal.SIGUSR2)  # the loop hears signals as before, and this one last
    await done.wait()
    print(*sorted(calls))


asyncio.run(main())
