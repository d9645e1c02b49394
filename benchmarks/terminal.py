"""How soon the terminal UI shows a step, and what it costs while nothing happens.

The real `hitstop run` works in a pseudo-terminal of 160 x 50. A step's time runs from the write of F10 to
the read of the bytes that complete the new stop: its line, the values beside it, and the tree. The bytes are
stamped as they come and given to the terminal emulator afterwards, so the emulator's own time is left out.
Idle cost is the host's CPU time over ten seconds. It needs the test extra and a POSIX system.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pexpect
import psutil

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.terminal import Terminal

STEPS = 50
QUIET_SECONDS = 0.08
IDLE_SECONDS = 10


def game(lines: int = 0, depth: int = 0, log_rows: int = 0) -> str:
    filler = "".join(
        f'def helper_{n}(x):\n    """Adds."""\n    return x + {n}\n\n' for n in range(lines // 4)
    )
    steps = "".join(f"    score = max(score + 1, {n})  # step {n}\n" for n in range(STEPS + 1))
    return (
        f"import time\nfrom hitstop.game_agent import tick\n{filler}"
        f"def play(score, name='Ada', at=(3, 4)):\n{steps}\n"
        "def dive(depth):\n    return dive(depth - 1) if depth else play(0)\n\n"
        f"for row in range({log_rows}):\n    print('row', row)\n"
        f"dive({depth})\n"
        "while True:\n    time.sleep(1 / 60)\n    tick()\n"
    )


@contextmanager
def stopped_in(source: str) -> Iterator[Terminal]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "game.py").write_text(source)
        Path(folder, "breakpoints.txt").write_text("play\n")
        env = {"HITSTOP_KEY": os.urandom(20).hex(), "XDG_STATE_HOME": folder}
        with Terminal(["run", "game.py"], folder, (160, 50), env) as terminal:
            terminal.wait_for("STOPPED", "# step 0   score = 0")
            yield terminal


def time_step(terminal: Terminal, number: int) -> float:
    start = time.perf_counter()
    terminal.press("f10")
    while True:
        chunks = []
        with suppress(pexpect.TIMEOUT):
            while True:
                data = terminal.process.read_nonblocking(1 << 16, QUIET_SECONDS if chunks else 10)
                chunks.append((time.perf_counter(), data))
        if not chunks:
            raise TimeoutError(f"step {number} never showed:\n{terminal.text}")
        for stamp, data in chunks:
            terminal.feed(data)
            shown = terminal.text.count(f" score = {number} ")  # beside the line, and in the tree
            if shown == 2:
                for _, rest in (chunk for chunk in chunks if chunk[0] > stamp):
                    terminal.feed(rest)
                return stamp - start


def idle_share(terminal: Terminal) -> float:
    host = psutil.Process(terminal.process.pid)
    before, start = sum(host.cpu_times()[:2]), time.perf_counter()
    while time.perf_counter() - start < IDLE_SECONDS:
        terminal.read(0.5)
    return (sum(host.cpu_times()[:2]) - before) / (time.perf_counter() - start)


def main() -> None:
    cases = {
        "a small game": game(),
        "a file of 20,000 lines": game(lines=20_000),
        "a depth of 900 frames": game(depth=900),
        "100,000 log rows": game(log_rows=100_000),
    }
    for name, source in cases.items():
        with stopped_in(source) as terminal:
            times = sorted(time_step(terminal, number) * 1000 for number in range(1, STEPS + 1))
        median, slow = statistics.median(times), times[STEPS * 9 // 10]
        print(f"key to redrawn stop, {name}: median {median:.1f} ms (target 30), 90% within {slow:.1f} ms")
    with stopped_in(game()) as terminal:
        print(f"idle at a stop: {idle_share(terminal):.1%} of a core (target 1%)")
        terminal.press("f5")
        terminal.wait_for("RUNNING", "The game is running")
        print(
            f"idle while the game runs at 60 ticks a second: {idle_share(terminal):.1%} of a core (target 1%)"
        )


if __name__ == "__main__":
    main()
