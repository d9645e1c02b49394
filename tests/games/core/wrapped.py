import contextlib


def turn(n):
    # @comment

    total = (  # @sum
        n  # @sum_middle
        + max(
            n,
            1,
        )
    )  # @sum_end
    with contextlib.suppress(ValueError):  # @with
        if (  # @if
            n
            and total
        ):  # @if_end
            raise ValueError  # @raise
    try:  # @try
        squares = [k * k for k in range(3)]  # @comprehension
        if n:  # @maybe
            return squares  # @return
    finally:
        total = 0  # @finally
    for k in range(2):  # @for
        total += k  # @body
    for k in range(3): total += k  # @one_line_loop
    return total  # @last


turn(0)
turn(1)
