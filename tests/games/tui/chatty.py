import sys
import time


def hit(number):
    return number  # @hit


def heal():
    return 1  # @heal


for number in range(300):
    hit(number)
for _ in range(50):
    heal()
sys.stdout.write("in two ")  # @half
print("pieces", flush=True)
print("to stderr", file=sys.stderr)
while True:
    time.sleep(0.01)
