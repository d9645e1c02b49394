"""Functions that libraries read, save and rebuild. It prints the same with and without breakpoints."""

import dis
import marshal
import sys
import types

import cloudpickle
import dill
import typeguard


def listed(n):
    return n + 1  # @listed


def outer(n):
    def inner():
        return n * 2  # @inner
    return inner()


def saved(n):
    return n - 1  # @saved


@typeguard.typechecked
def checked(n: int) -> int:
    return n * n  # @checked


def cloned(n):
    return -n  # @cloned


@types.coroutine
def flagged():
    yield 7  # @flagged


def knows_itself():
    return sys._getframe().f_code is own_code  # @itself


def counted(n):
    return n  # @counted


own_code = knows_itself.__code__
print([step.opname for step in dis.get_instructions(listed)], listed(1))
print(types.FunctionType(marshal.loads(marshal.dumps(outer.__code__)), {})(2))
print([library.loads(library.dumps(saved))(3) for library in (cloudpickle, dill)])
print(checked(4), types.FunctionType(cloned.__code__.replace(), {})(5), next(flagged()), knows_itself())
print(counted(counted.__code__.co_argcount))
script = compile(b"def cached():\n    return 8\n", "<level>", "exec")
exec(script)
print(marshal.loads(marshal.dumps({"level": script})) == {"level": script}, cached())  # noqa: F821
