"""Plugs this folder into the agent."""

from typing import TYPE_CHECKING

from ...protocol.messages.ticks import TickSettings
from . import overlay  # noqa: F401  (the stage would load it later, among the game's modules)
from .counter import ticks
from .displays import Displays
from .entities import Entities
from .harmless import Harmless
from .overruns import Overruns
from .ownership import Ownership
from .pacing import Pacing
from .profiler import Profiler
from .recorder import Recorder
from .stage import stage

if TYPE_CHECKING:
    from ..agent import Agent


def install(agent: "Agent") -> None:
    stage.start_debugging(Ownership(agent.project))
    harmless, displays, entities = Harmless(agent, stage), Displays(agent), Entities(agent, stage)
    recorder = Recorder(agent, stage.clock, displays)
    overruns, pacing = Overruns(agent, stage.clock, recorder), Pacing(agent, stage, harmless)
    Profiler(agent, stage.clock)

    def use(settings: TickSettings) -> None:
        for part in (harmless, displays, entities, overruns, pacing):
            part.use(settings)

    @agent.guarded
    def on_tick() -> None:
        seconds, work = recorder.end_tick()
        if overruns.budget:
            overruns.end_tick(work)
        if displays.snippets:
            stage.clock.waiting(displays.read)
        pacing.end_tick(seconds)

    def reset() -> None:
        use(TickSettings(real_time=harmless.real_time))

    def remove() -> None:
        use(TickSettings())
        ticks.ended.remove(on_tick)
        stage.stop_debugging()

    ticks.ended.add(on_tick)
    agent.handle(TickSettings, use)
    agent.hooks.host_left.add(reset)
    agent.hooks.detached.add(remove)
