import datetime
import json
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
    return [perf_counter(), monotonic(), time.perf_counter(), Timer().now(), time.monotonic_ns() / 1e9]


def true_time(clock=time.CLOCK_MONOTONIC):
    return time.clock_gettime(clock)


def date_error():
    """How far a date lies outside the true readings around it."""
    first = true_time(time.CLOCK_REALTIME)
    stamps = [datetime.datetime.today().timestamp(), logging.makeLogRecord({}).created]
    stamps += [json.loads(json.dumps(time.time())), datetime.datetime.now().timestamp()]
    return max(first - min(stamps), max(stamps) - true_time(time.CLOCK_REALTIME))


tick()
began = true_time()
before, started, first, exact = read(), time.time(), Shot(), time.time_ns()
tick()  # @stop
steps = [after - each for each, after in zip(before, read(), strict=True)]
steps += [time.time() - started, Shot().born - first.born, (time.time_ns() - exact) / 1e9]
print([min(steps), max(steps), true_time() - began, date_error()], flush=True)
sys.exit()  # @end
