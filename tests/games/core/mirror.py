"""Prints what a program can see of how it was started."""

import sys

main = sys.modules["__main__"]
print(vars(main) is globals(), sorted(globals()), __name__, __file__, __package__, type(__loader__).__name__)
print(__spec__ and __spec__.name, sys.path[0], sys.argv, type(__builtins__).__name__)
if "raise" in sys.argv:
    raise ValueError("on purpose")
if "interrupt" in sys.argv:
    raise KeyboardInterrupt
sys.exit("a message" if "message" in sys.argv else 7)
