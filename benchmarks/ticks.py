"""What knowing about ticks costs the game.

A pygame game with no screen runs bursts of 300 empty ticks, and rests after each while its report is sent.
A figure is the CPU time of all its threads, for each tick: the median of 8 bursts, less that of a plain run.
The host is the real one, set as the panes and commands set it.
"""

import ast
import asyncio
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from hitstop.debugger_host.backends.launch import LaunchPlan
from hitstop.debugger_host.commands import Runner, parse
from hitstop.debugger_host.features import make_debugger
from hitstop.debugger_host.features.ticks import TickHistory, change_settings
from hitstop.debugger_host.model.debugger import Debugger

GAME = str(Path(__file__).with_name("ticks_game.py"))
BURSTS = 8


async def give(debugger: Debugger, line: str) -> str:
    result = await Runner(debugger).run(parse(line))
    return result.value if result else ""


async def cost(debugger: Debugger) -> float:
    await give(debugger, "!costs.clear()")
    costs: list[float] = []
    while len(costs) <= BURSTS:
        await asyncio.sleep(1.2)
        costs = ast.literal_eval(await give(debugger, "print costs"))
    return median(costs[1:])


async def measure(folder: Path, plain: float) -> None:
    async def show(what: str, target: str, base: float = plain) -> float:
        figure = await cost(debugger)
        print(f"{what:<52}{(figure - base) * 1e6:8.1f} µs a tick   target: {target}")
        return figure

    debugger = make_debugger(folder / "breakpoints.txt", holds_games=False)
    debugger.listen("127.0.0.1", 0)
    debugger.launch(LaunchPlan([GAME, "1000000"]))
    try:
        await debugger.until(lambda: debugger.current and debugger.current.state(TickHistory).times)
        history = debugger.game.state(TickHistory)
        await show("counting and the graph", "under 30")
        await give(debugger, "tick")
        await debugger.wait()
        await give(debugger, "continue")
        before = await show("the same after a stop, on game time", "under 30")
        change_settings(debugger, watches_minimap=True)
        await show("the minimap of 2,000 entities, in its pane", "under 500")
        assert len(history.minimaps[-1].keys) == 8 * 2000
        change_settings(debugger, watches_minimap=False)
        await show("that pane closed, over the time before it opened", "0, within noise", before)
        change_settings(debugger, watches_minimap=True, shows_minimap=True)
        await show("the minimap in its pane and in the window", "under 500")
        every = (history.minimaps[-1].tick - history.minimaps[0].tick) / (len(history.minimaps) - 1)
        print(f"that minimap is read again every {every:.0f} ticks")
    finally:
        await debugger.close()


def main() -> None:
    os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")
    os.environ["HITSTOP_KEY"] = os.urandom(20).hex()
    plain = median(ast.literal_eval(subprocess.check_output([sys.executable, GAME, str(BURSTS)], text=True)))
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder), plain))


if __name__ == "__main__":
    main()
