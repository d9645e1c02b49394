"""What logs and checks cost a game, and how the link bears a flood.

Each game is this file, run under a real `hitstop run --json` in a temporary folder. Costs are the best of
several interleaved rounds in one process, on the clock of the game's thread and on the wall's. The steady
load is a game at 60 ticks a second that computes for half of each tick. A pause is timed from writing the
command to reading its `stopped` event, while the game does nothing but log.
"""

import json
import logging
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager

ROUNDS = 15
STEADY_RATE = 20_000
STEADY_SECONDS = 5
PAUSES = 20


def best_times(
    statements: dict[str, str], names: dict[str, object], calls: int, clock: Callable[[], float]
) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in statements}
    for _ in range(ROUNDS):
        for name, statement in statements.items():
            times[name].append(timeit.timeit(statement, timer=clock, number=calls, globals=names) / calls)
            time.sleep(0.05)  # so that one's work in the background is not counted against the next
    return {name: min(each) for name, each in times.items()}


def game_of_costs() -> None:
    from hitstop.game_agent import check, configure, log

    class Unwatched(logging.Logger):
        filter = logging.Filterer.filter

    configure(log="physics debug off")
    to_file, forwarded = Unwatched("file"), logging.getLogger("forwarded")
    to_file.addHandler(logging.FileHandler("plain.log"))
    forwarded.addHandler(logging.NullHandler())
    names = {"physics": log("physics"), "check": check, "to_file": to_file, "forwarded": forwarded, "hp": 3}
    idle = {
        "disabled": "forwarded.debug('hp %d', hp)",
        "off": "physics.debug('hp %d', hp)",
        "check": "check(hp >= 0, 'hp went negative')",
    }
    busy = {
        "file": "to_file.warning('hp %d', hp)",
        "forwarded": "forwarded.warning('hp %d', hp)",
        "log": "physics.warn('hp %d', hp)",
    }
    figures = best_times(idle, names, 50_000, time.thread_time)
    figures |= best_times(busy, names, 2000, time.thread_time)
    figures |= {f"{name} wall": each for name, each in best_times(busy, names, 2000, time.time).items()}
    print(json.dumps(figures))


def game_of_steady_load() -> None:
    from hitstop.game_agent import log, tick

    physics, start = log("physics"), time.perf_counter()
    for number in range(STEADY_RATE * STEADY_SECONDS):
        physics.info("body %d is at rest", number)
        if number % (STEADY_RATE // 60) == 0:
            computed = time.perf_counter() + 1 / 120
            while time.perf_counter() < computed:
                pass
            time.sleep(max(start + number / STEADY_RATE - time.perf_counter(), 0))
            tick()


def game_of_flood() -> None:
    from hitstop.game_agent import log

    physics = log("physics")
    for number in range(sys.maxsize):
        physics.info("body %d is at rest", number)


@contextmanager
def debugging(game: Callable[[], None]) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", "hitstop.debugger_host", "run", "--json", "--port", "0"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*command, __file__, game.__name__], cwd=folder, **pipes) as host,
    ):
        yield host
        host.communicate()


def give(host: subprocess.Popen[bytes], command: str) -> None:
    host.stdin.write(command.encode() + b"\n")
    host.stdin.flush()


def next_event(host: subprocess.Popen[bytes], kind: str) -> dict:
    start = f'{{"event": "{kind}"'.encode()
    return json.loads(next(line for line in host.stdout if line.startswith(start)))


def report_costs() -> None:
    with debugging(game_of_costs) as host:
        give(host, "continue")
        seconds = json.loads(next_event(host, "output")["text"])
    for title, ours, theirs, other in (
        ("a switched-off log call", "off", "disabled", "a disabled logging.debug"),
        ("a passing check", "check", "disabled", "a disabled logging.debug"),
        ("a forwarded logging call", "forwarded", "file", "logging to a file"),
        ("  on the wall's clock", "forwarded wall", "file wall", "logging to a file"),
        ("a log call, to host and file", "log", "file", "logging to a file"),
        ("  on the wall's clock", "log wall", "file wall", "logging to a file"),
    ):
        ratio = seconds[ours] / seconds[theirs]
        print(f"{title:<30}{seconds[ours] * 1e9:>7.0f} ns, {ratio:.2f} times {other} (target: 1.00 at most)")


def report_steady_load() -> None:
    with debugging(game_of_steady_load) as host:
        give(host, "continue")
        first, count, worst_delay = next_event(host, "log"), 1, 0.0
        while (event := json.loads(host.stdout.readline()))["event"] != "exited":
            if event["event"] == "log":
                count, arrived = count + 1, time.time()
                worst_delay = max(worst_delay, arrived - event["time"])
    rate, lost = count / (arrived - first["time"]), STEADY_RATE * STEADY_SECONDS - count
    print(
        f"a steady {STEADY_RATE:,} entries a second: {rate:,.0f} a second arrived, {lost} were lost,"
        f" and the latest was {worst_delay * 1000:.0f} ms late (target: none lost, and no growing delay)"
    )


def report_flood() -> None:
    waits, rates = [], []
    with debugging(game_of_flood) as host:
        for _ in range(PAUSES):
            give(host, "continue &")
            next_event(host, "log")
            start, count = time.perf_counter(), 0
            while (now := time.perf_counter()) < start + 0.5:
                count += host.stdout.readline().startswith(b'{"event": "log"')
            rates.append(count / (now - start))
            give(host, "pause")
            next_event(host, "stopped")
            waits.append((time.perf_counter() - now) * 1000)
    print(
        f"a flood: {statistics.median(rates):,.0f} entries a second arrive (target: {STEADY_RATE:,} at least)"
    )
    median = statistics.median(waits)
    print(f"a pause during it: median {median:.0f} ms, worst {max(waits):.0f} ms (target: 100 ms at most)")


def main() -> None:
    report_costs()
    report_steady_load()
    report_flood()


if __name__ == "__main__":
    globals()[sys.argv[1]]() if sys.argv[1:] else main()
