"""What a watch costs, on one of games/watched.py's 2,000 birds. usage: [WORDS that choose some rows]

Each figure is a ratio of CPU time, taken as in live.py, with recording on. The watch is set while the game
runs. Where every bird writes, the watched value changes on every tick, and its condition is tried. Once the
timing is over the watch has to stop at the right write, or the run fails.
"""

import sys
import tempfile
from pathlib import Path

from .live import show, taking_turns

CASES = [
    ("no watch", "", "Aging", 1.03),
    ("an attribute that every bird reads", "birds[0].hp", "Aging", 1.10),
    ("an attribute that every bird writes", "birds[0].age", "Aging", 1.10),
    ("rect.x, which every bird writes", "birds[0].rect.x", "Moving", 1.15),
    ("a dict key that every bird writes", "birds[0].stats['age']", "Counting", 1.15),
    ("a dict key beside the one that every bird writes", "birds[0].stats['hits']", "Counting", 1.15),
    ("a list, where every bird writes its own", "birds[0].trail", "Trailing", 1.15),
    ("a defaultdict, where every bird writes its own", "birds[0].tally", "Tallying", 1.15),
    ("a group of all birds, that one leaves and joins on every tick", "flock", "Flocking", 1.15),
    ("a group of all birds, that seldom changes", "flock", "Perching", 1.15),
    ("a global that changes on every tick", "score", "Scoring", 1.15),
    ("an attribute that the running loop can write too", "birds[0].age", "Aging loop", 1.10),
    ("rect.x, which the running loop can write too", "birds[0].rect.x", "Moving loop", 1.15),
    ("rect.x, in a game with an idle library", "birds[0].rect.x", "Moving library", 1.15),
    ("rect.x, with a library that moves 20 bodies in each tick", "birds[0].rect.x", "Falling physics", 1.15),
    ("an array of 1,600 numbers", "tiles", "Aging array", 1.15),
]
CONDITIONS = {"tiles": "new[0] < 0", "birds[0].tally": "'hits' in new", "flock": "len(new.spritedict) < 1999"}
WHEN = "birds[0].rect.x < 0"


def ratio(folder: Path, expression: str, words: str) -> float:
    commands = (
        [f"watch {expression} if {CONDITIONS.get(expression, 'new in (-1, [-1])')}"] if expression else []
    )
    is_slow = words.endswith("array")
    turns = taking_turns(folder, commands, "watched.py", *words.split(), is_slow=is_slow)
    with turns as (host, line, figure):
        if expression:
            print("hurt", file=line, flush=True)
            stop = host.wait_for("stopped")
            assert stop["reason"] == "watch" and stop["function"] in ("hurt", "play_and_write"), stop
    return figure


def ratio_of_when(folder: Path) -> float:
    with taking_turns(folder, [f"break when {WHEN}"], "watched.py", "Aging") as (host, line, figure):
        print("hurt", file=line, flush=True)
        assert WHEN in host.wait_for("stopped")["message"]
    return figure


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for what, expression, words, target in CASES:
            if all(word in what for word in sys.argv[1:]):
                show(what, f"{ratio(Path(name), expression, words):.3f} times", f"at most {target}")
        if all(word in "break when" for word in sys.argv[1:]):
            show("break when", f"{ratio_of_when(Path(name)):.3f} times", "at most 1.02")


if __name__ == "__main__":
    main()
