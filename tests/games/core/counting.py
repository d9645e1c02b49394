def bonus(n):
    return n > 7  # @bonus


def hit(n, kind="bat"):
    return n  # @hit


for n in range(10):
    hit(n)
bonus(0)
bonus(1)
