import multiprocessing
import time


def read(queue):
    queue.put(time.monotonic())


if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    queue = context.SimpleQueue()
    before = time.monotonic()  # @stop
    child = context.Process(target=read, args=(queue,))
    child.start()
    print(before <= queue.get() <= time.monotonic())
    child.join()
