"""What `boxes` costs a game, and how long `pick`, `flame` and `memory` take.

The game is pygame's `testsprite` with 500 sprites, no frame cap and no screen. A frame time is the wall time
of `tick 100` over 100, as the median of 5 turns with boxes and 5 without. Each command is then given 5 times.
"""

import asyncio
import os
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from hitstop.debugger_host.backends.launch import LaunchPlan
from hitstop.debugger_host.features import make_debugger
from hitstop.debugger_host.model.debugger import Debugger

from .ticks import give

TURNS, TICKS = 5, 100


async def timed(debugger: Debugger, line: str) -> float:
    began = perf_counter()
    await give(debugger, line)
    await debugger.wait()
    return perf_counter() - began


async def measure(folder: Path) -> None:
    debugger = make_debugger(folder / "breakpoints.txt", holds_games=True)
    debugger.listen("127.0.0.1", 0)
    debugger.launch(LaunchPlan(["-m", "pygame.examples.testsprite", "500"]))
    try:
        await debugger.until(lambda: debugger.current)
        frames: dict[str, list[float]] = {"on": [], "off": []}
        for switch in [*frames] * TURNS:
            await give(debugger, f"boxes {switch}")
            await timed(debugger, "tick 2")
            frames[switch].append(await timed(debugger, f"tick {TICKS}") / TICKS)
        off, on = median(frames["off"]), median(frames["on"])
        print(
            f"a frame: {off * 1000:.1f} ms, and with boxes {on * 1000:.1f} ms, {on / off:.1f} times as long"
        )
        assert "drawn at" in await give(debugger, "pick 320 240")
        for line in ("pick 320 240", "flame 500", "memory", "memory sprites"):
            seconds = [await timed(debugger, line) for _ in range(TURNS)]
            print(f"{line}: {median(seconds):.2f} s, at worst {max(seconds):.2f}")
    finally:
        await debugger.close()


def main() -> None:
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", HITSTOP_KEY=os.urandom(20).hex())
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder)))


if __name__ == "__main__":
    main()
