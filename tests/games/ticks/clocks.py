import datetime
import logging
import sys
import time
from dataclasses import dataclass, field
from time import monotonic, perf_counter

from hitstop.game_agent import attach, tick

attach()


@dataclass
class Shot:
    born: float = field(default_factory=time.time)


class Timer:
    now = time.perf_counter


def read():
    seconds = [perf_counter(), monotonic(), time.perf_counter(), Timer().now(), time.time(), Shot().born]
    return [*seconds, time.monotonic_ns() / 1e9, time.time_ns() / 1e9]


def dates():
    stamps = [datetime.datetime.today().timestamp(), logging.makeLogRecord({}).created]
    return [datetime.datetime.now().timestamp() - each for each in stamps]


tick()
before = read()
tick()  # @stop
steps = [after - each for each, after in zip(before, read(), strict=True)]
print([min(steps), max(steps), max(map(abs, dates()))], flush=True)
sys.exit()  # @end
