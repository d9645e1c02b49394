"""Errors that a pool keeps, and that a library keeps which Hitstop knows nothing of."""

import sys
from multiprocessing.pool import ThreadPool
from wsgiref.handlers import SimpleHandler


def fail(kind):
    raise kind("boom")


def kept_by_a_library(kind):
    library = SimpleHandler(None, None, None, {})
    library.handle_error = lambda: setattr(library, "error", sys.exception())
    library.run(lambda *_: fail(kind))
    return library


with ThreadPool(1) as pool:
    pool.apply_async(fail, [OSError], error_callback=id).wait()
    pool.apply_async(fail, [KeyError]).wait()
try:
    fail(TypeError)
except TypeError as error:
    own = error
first, is_waiting = kept_by_a_library(ValueError), True
print("kept", flush=True)
while is_waiting:
    pass
second = kept_by_a_library(IndexError)
