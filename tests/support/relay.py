"""A UDP relay on loopback that loses, delays, reorders, alters and replays datagrams."""

import heapq
import itertools
import random
import select
import socket
import threading
import time


class Relay:
    def __init__(self, port, loss=0.0, delay=0.0, meddle=lambda datagram, sender, chance: [datagram]):
        self.is_cut = False
        self._host, self._game = ("127.0.0.1", port), None
        self._loss, self._delay, self._meddle = loss, delay, meddle
        self._chance = random.Random(1)
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self.flags = ["+debuggerhostname", "127.0.0.1", "+debuggerport", str(self._socket.getsockname()[1])]
        self._is_open = True
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._is_open = False
        self._thread.join()
        self._socket.close()

    def _run(self):
        waiting, order = [], itertools.count()
        while self._is_open:
            if select.select([self._socket], [], [], 0.002)[0]:
                datagram, sender = self._socket.recvfrom(65536)
                if sender != self._host:
                    self._game = sender
                if not self.is_cut and self._chance.random() >= self._loss:
                    for copy in self._meddle(datagram, sender, self._chance):
                        due = time.monotonic() + self._delay * self._chance.uniform(
                            0.7, 1.3
                        )  # so they overtake
                        heapq.heappush(
                            waiting,
                            (due, next(order), copy, self._game if sender == self._host else self._host),
                        )
            while waiting and waiting[0][0] <= time.monotonic():
                self._socket.sendto(*heapq.heappop(waiting)[2:])
