import ctypes
import sys

print("loading", flush=True)
ctypes.PyDLL(None).sleep(int(sys.argv[1]))  # a PyDLL keeps the GIL
print("loaded")  # @loaded
