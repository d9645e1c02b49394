import subprocess
import sys
import types

import cloudpickle


def named(n):
    return n + 1  # @named


def sent(n):
    def inner():
        return n * 2  # @sent
    return inner()


renamed = types.FunctionType(named.__code__.replace(co_name="other", co_qualname="other"), {})
unpickled = cloudpickle.loads(cloudpickle.dumps(sent))
for _ in range(2):
    print(renamed(1), unpickled(2))  # @calls
worker = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(3))"
subprocess.run([sys.executable, "-c", worker], input=cloudpickle.dumps(sent))
