import sys

from hitstop.game_agent import attach


def play():
    print(sys.argv[1:])  # @play


attach()
play()
if "fail" in sys.argv:
    sys.exit(3)
