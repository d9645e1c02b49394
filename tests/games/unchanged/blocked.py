import threading


class Fog:
    def __bool__(self):
        while True:
            pass


def play(fog, never, taken):
    print("truth")  # @truth
    print("event")  # @event
    print("lock")  # @lock


taken = threading.Lock()
taken.acquire()
play(Fog(), threading.Event(), taken)
