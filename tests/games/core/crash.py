import sys


def hurt(hp):
    return 1 / hp  # @raise


print("alive")
print("careful", file=sys.stderr)
hurt(0)
