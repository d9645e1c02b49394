"""Going back in time. Replays serve the past, so nothing that is done there touches the live game."""

from ...backends.launch import LaunchPlan, Process
from ...errors import CommandError
from ...model.debugger import Debugger
from ...model.events import Event, Exited, Joined, Noticed, Running, Stopped
from .following import follow_file, follow_live_game, is_wanted
from .replays import Past, Pasts
from .trips import recover


def install(debugger: Debugger) -> None:
    pasts = debugger.state(Pasts)

    def on_event(event: Event) -> None:
        if isinstance(event, Noticed):
            pasts.said.append(event.message)
        elif type(event) is Joined:
            for game, past in list(pasts.of_game.items()):
                if not (game.is_live or game.past):
                    debugger.spawn(past.close())
            if not event.game.is_past and is_wanted(event.game):
                debugger.spawn(follow_live_game(debugger, event.game))
        elif isinstance(event, Stopped) and event.game in pasts.of_game and not event.game.is_past:
            if spawner := pasts.of_game[event.game].spawner:
                spawner.scout(event.callstack.tick)
        elif isinstance(event, Running) and event.game.past and not debugger.search:
            pasts.of_game[event.game].leave()  # the player has set it going from its window
        elif isinstance(event, Exited) and event.game in pasts.of_game:
            if event.game.is_past or not event.game.is_local:
                debugger.spawn(pasts.of_game[event.game].close())

    def before_launch(plan: LaunchPlan) -> None:
        for past in list(pasts.of_game.values()):
            past.leave()
        if plan.replay and plan.replay.close not in debugger.after_close:
            debugger.after_close.append(plan.replay.close)

    def after_launch(process: Process) -> None:
        if process.plan.replay:
            debugger.spawn(open_recording(Past(debugger), process))

    async def open_recording(past: Past, process: Process) -> None:
        try:
            await past.open_file(process)
            await follow_file(past)
        except CommandError:
            if not process.ended.done():  # else the host tells of that end
                await process.kill()
                raise

    async def close() -> None:
        for past in list(pasts.of_game.values()):
            await past.close()

    pasts.on_crash = lambda past, why: debugger.spawn(recover(past, why))
    debugger.subscribe(on_event)
    debugger.before_launch.append(before_launch)
    debugger.after_launch.append(after_launch)
    debugger.before_close.append(close)
