import time


def count():
    total = 0
    for step in range(10**6):  # @loop
        if step < 0:
            total += 1
        else:
            continue


start = time.monotonic()
while time.monotonic() < start + 1.6:
    count()
print("end")
