import numba


@numba.njit
def warm(n):
    return n + 1  # @jitted


print(warm(1))  # @call
