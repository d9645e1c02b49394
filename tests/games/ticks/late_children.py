import multiprocessing
import subprocess
import sys
from time import monotonic


def read(queue, generations):
    queue.put(monotonic())
    if generations > 1:
        spawn(queue, generations - 1)


def spawn(queue, generations):
    child = multiprocessing.get_context("spawn").Process(target=read, args=(queue, generations))
    child.start()
    child.join()


if __name__ == "__main__":
    queue = multiprocessing.get_context("spawn").SimpleQueue()
    before = monotonic()  # @stop
    input()
    spawn(queue, 2)
    print(before <= queue.get() <= queue.get() <= monotonic())
    for _ in range(2):
        subprocess.run([sys.executable, "-c", ""])
