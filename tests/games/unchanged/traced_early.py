"""A worker has a trace function before `attach()`: one written in Python, and coverage.py's, in C."""

import sys
import threading
from queue import SimpleQueue

from coverage import Coverage

from hitstop.game_agent import attach

ready, lines = SimpleQueue(), []


def trace(frame, event, argument):
    if event == "line" and frame.f_code.co_filename == __file__:
        lines.append(frame.f_lineno)
    return trace


def wait(go):
    ready.put(None)
    go.get()
    late()
    return sys.gettrace()


def late():
    return None  # @late


def with_own(go):
    sys.settrace(trace)
    print(wait(go) is trace, [line - wait.__code__.co_firstlineno for line in lines[:]])


def with_coverage(go):
    (coverage := Coverage(data_file=None, config_file=False, include=[__file__])).start()
    name = type(wait(go)).__name__
    coverage.stop()
    first = wait.__code__.co_firstlineno
    print(name, sorted(it - first for it in coverage.get_data().lines(__file__) if first < it < first + 9))


workers = []
for work in (with_own, with_coverage):
    workers.append((threading.Thread(target=work, args=[go := SimpleQueue()]), go))
    workers[-1][0].start()
    ready.get()
attach()
breakpoint()
for worker, go in workers:
    go.put(None)
    worker.join()
