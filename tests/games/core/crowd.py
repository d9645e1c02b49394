"""Threads that come and go, all through the same hot function."""

import threading

running = True
total = 0


def work(n):
    value = n * 2  # @work
    return value  # @worked


def shift():
    for n in range(50):
        assert work(n) == 2 * n


print("started", flush=True)
while running:
    threads = [threading.Thread(target=shift) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    total += 1
print("finished")
