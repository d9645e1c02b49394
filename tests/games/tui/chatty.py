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
print("to stderr", file=sys.stderr)
sys.stdout.write("in two ")
sys.stdout.flush()
done = True  # @half
print("pieces")
while True:
    time.sleep(0.01)
